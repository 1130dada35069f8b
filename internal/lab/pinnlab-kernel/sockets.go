package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"time"

	"github.com/go-zeromq/zmq4"
)

// connection is the file in which Jupyter tells a kernel where to listen.
type connection struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Key       string `json:"key"`
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	Stdin     int    `json:"stdin_port"`
	IOPub     int    `json:"iopub_port"`
	Heartbeat int    `json:"hb_port"`
}

func readConnection(path string) (c connection, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	err = json.Unmarshal(data, &c)
	return c, err
}

func (c *connection) ports() []*int { return []*int{&c.Shell, &c.Control, &c.Stdin, &c.IOPub} }

func (c connection) address(of channel) string {
	port := *c.ports()[of]
	if c.Transport == "ipc" {
		return fmt.Sprintf("ipc://%s-%d", c.IP, port)
	}
	return fmt.Sprintf("tcp://%s:%d", c.IP, port)
}

// writeInner writes the file for GoNB, with free ports. GoNB keeps the heartbeat's, and so answers that itself.
func (c connection) writeInner(path string) (connection, error) {
	for _, port := range c.ports() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return c, err
		}
		defer func() { _ = listener.Close() }()
		*port = listener.Addr().(*net.TCPAddr).Port
	}
	return c, os.WriteFile(path, encode(c), 0o600)
}

// sockets join Jupyter on the outside to GoNB on the inside.
type sockets struct {
	key          []byte
	sessionID    string
	outer, inner [iopub + 1]zmq4.Socket
	received     chan message
}

func connect(ctx context.Context, outer, inner connection) (*sockets, error) {
	s := &sockets{key: []byte(outer.Key), sessionID: rand.Text(), received: make(chan message)}
	// GoNB asks for input on stdin by the name that it heard on shell, so the sockets share one.
	options := []zmq4.Option{
		zmq4.WithID(zmq4.SocketIdentity("pinnlab")),
		zmq4.WithDialerRetry(20 * time.Millisecond), zmq4.WithDialerMaxRetries(1500),
	}
	for c := range iopub {
		s.outer[c], s.inner[c] = zmq4.NewRouter(ctx), zmq4.NewDealer(ctx, options...)
	}
	s.outer[iopub], s.inner[iopub] = zmq4.NewPub(ctx), zmq4.NewSub(ctx, options...)
	err := s.inner[iopub].SetOption(zmq4.OptionSubscribe, "")
	for c := range iopub + 1 {
		err = errors.Join(err, s.outer[c].Listen(outer.address(c)))
	}
	for c := range iopub + 1 {
		if err != nil {
			return nil, err
		}
		err = s.inner[c].Dial(inner.address(c))
		go s.receive(s.inner[c], c, false)
	}
	for c := range iopub {
		go s.receive(s.outer[c], c, true)
	}
	return s, err
}

func (s *sockets) receive(from zmq4.Socket, on channel, inward bool) {
	for {
		wire, err := from.Recv()
		if err != nil {
			return
		}
		m, err := parse(wire.Frames, s.key)
		if err != nil {
			log.Print(err)
			continue
		}
		m.channel, m.inward = on, inward
		s.received <- m
	}
}

func (s *sockets) send(m message) {
	to := s.outer[m.channel]
	if m.inward {
		to = s.inner[m.channel]
	} else {
		// GoNB echoes each client's session ID. JupyterLab takes a change of ID for a restart, and drops messages.
		h := decode[header](m.header)
		h.Session = s.sessionID
		m.header = encode(h)
	}
	err := to.Send(zmq4.NewMsgFrom(m.frames(s.key)...))
	if err != nil {
		log.Printf("sending %s: %v", m.kind(), err)
	}
}
