package main

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// channel is one of the sockets of Jupyter's protocol.
type channel int

const (
	shell channel = iota
	control
	stdin
	iopub
)

// message is one of Jupyter's: https://jupyter-client.readthedocs.io/en/latest/messaging.html.
type message struct {
	channel channel
	// inward is true of a message that is bound for GoNB, and false of one that is bound for Jupyter.
	inward bool

	route, buffers                    [][]byte
	header, parent, metadata, content []byte
}

type header struct {
	ID       string `json:"msg_id"`
	Kind     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// decode reads the fields of T from JSON. Any that are missing stay zero.
func decode[T any](data []byte) T {
	var value T
	_ = json.Unmarshal(data, &value)
	return value
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // We encode only text and numbers.
	return data
}

func (m message) kind() string     { return decode[header](m.header).Kind }
func (m message) id() string       { return decode[header](m.header).ID }
func (m message) parentID() string { return decode[header](m.parent).ID }

type fields = map[string]any

// answer makes a message for Jupyter whose parent is m.
func (m message) answer(on channel, kind string, content fields) message {
	h := decode[header](m.header)
	h.ID, h.Kind, h.Date = rand.Text(), kind, time.Now().UTC().Format(time.RFC3339Nano)
	return message{
		channel: on, route: m.route,
		header: encode(h), parent: m.header, metadata: encode(fields{}), content: encode(content),
	}
}

// copyFor returns m as an answer to another request.
func (m message) copyFor(request message) message {
	answer := request.answer(m.channel, m.kind(), nil)
	answer.metadata, answer.content, answer.buffers = m.metadata, m.content, m.buffers
	return answer
}

func (m message) displayID() any {
	return decode[struct{ Transient fields }](m.content).Transient["display_id"]
}

var delimiter = []byte("<IDS|MSG>")

func (m message) signature(key []byte) []byte {
	if len(key) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(slices.Concat(m.header, m.parent, m.metadata, m.content))
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (m message) frames(key []byte) [][]byte {
	body := [][]byte{delimiter, m.signature(key), m.header, m.parent, m.metadata, m.content}
	return slices.Concat(m.route, body, m.buffers)
}

func parse(frames [][]byte, key []byte) (message, error) {
	start := slices.IndexFunc(frames, func(frame []byte) bool { return bytes.Equal(frame, delimiter) })
	if start < 0 || len(frames) < start+6 {
		return message{}, errors.New("a message is cut short")
	}
	body := frames[start+1:]
	m := message{
		route: frames[:start], buffers: body[5:],
		header: body[1], parent: body[2], metadata: body[3], content: body[4],
	}
	if !hmac.Equal(body[0], m.signature(key)) {
		return message{}, errors.New("a message has the wrong signature")
	}
	return m, nil
}
