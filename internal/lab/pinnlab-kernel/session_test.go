package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pinnlab/pinnlab/internal/lab/cells"
)

// bench is a session whose both ends the test plays.
type bench struct {
	session
	sent []message
}

func newBench() *bench {
	b := &bench{}
	b.notebook = cells.NewNotebook("../../..")
	b.transmit = func(m message) { b.sent = append(b.sent, m) }
	return b
}

func (b *bench) request(id, kind string, content fields) message {
	m := message{inward: true, header: encode(header{ID: id, Kind: kind}), content: encode(content)}
	b.handle(m)
	return m
}

func (b *bench) execute(id string) message {
	return b.request(id, "execute_request", fields{"code": ""})
}

func (b *bench) reply(to message, status string) {
	b.handle(to.answer(shell, "execute_reply", fields{"status": status}))
}

func (b *bench) wait() {
	for range burstTicks {
		b.tick()
	}
}

// expect checks which cells were run, and how each was answered.
func (b *bench) expect(t *testing.T, expected ...string) {
	t.Helper()
	var got []string
	for _, m := range b.sent {
		switch m.kind() {
		case "execute_request":
			got = append(got, "run "+m.id())
		case "execute_reply":
			got = append(got, fmt.Sprint(m.parentID(), " ", decode[fields](m.content)["status"]))
		}
	}
	if !slices.Equal(got, expected) {
		t.Errorf("got %q, expected %q", got, expected)
	}
}

func TestAFailureDropsItsBurstAndNoLaterCell(t *testing.T) {
	b := newBench()
	first, second := b.execute("1"), b.execute("2")
	b.execute("3")
	b.reply(first, "ok")
	b.reply(second, "error")
	b.tick()
	b.execute("late")
	b.wait()
	b.execute("again")
	b.expect(t, "run 1", "1 ok", "run 2", "2 error", "3 aborted", "late aborted", "run again")
}

func TestACellMayAskToGoOnAfterItsError(t *testing.T) {
	b := newBench()
	first := b.request("1", "execute_request", fields{"stop_on_error": false})
	b.execute("2")
	b.reply(first, "error")
	b.expect(t, "run 1", "1 error", "run 2")
}

func TestADecimalCommaNeverReachesGoNB(t *testing.T) {
	b := newBench()
	b.request("1", "execute_request", fields{"code": "const c = 0,4"})
	b.execute("2")
	b.wait()
	b.expect(t, "1 error", "2 aborted")
}

func TestTheHintOnALocalVariableSurvivesAnEarlyReply(t *testing.T) {
	b := newBench()
	b.reply(b.request("1", "execute_request", fields{"code": "%%\nx := 1"}), "ok")
	second := b.request("2", "execute_request", fields{"code": "%%\nprint(x)"})
	b.reply(second, "error")
	b.handle(second.answer(iopub, "error", fields{"evalue": "failed to run go build: exit status 1"}))
	if last := string(b.sent[len(b.sent)-1].content); !strings.Contains(last, "x was local to another cell") {
		t.Errorf("got %s", last)
	}
}

func TestOneInterruptIsRepeatedUntilTheCellEndsAndDropsTheRest(t *testing.T) {
	b := newBench()
	first := b.execute("1")
	b.execute("2")
	b.request("stop", "interrupt_request", nil)
	b.tick()
	b.tick()
	b.handle(first.answer(iopub, "error", fields{"evalue": "exit status 1"}))
	b.reply(first, "ok")
	b.wait()
	b.expect(t, "run 1", "1 ok", "2 aborted")
	var kinds []string
	for _, m := range b.sent {
		kinds = append(kinds, m.kind())
	}
	all := strings.Join(kinds, " ")
	if strings.Count(all, "interrupt_request") != 2 || strings.Contains(all, "error") {
		t.Errorf("sent %s", all)
	}
}

func TestOnlySignedMessagesAreRead(t *testing.T) {
	sent := message{route: [][]byte{[]byte("client")}}.answer(shell, "stream", fields{"text": "a"})
	frames := sent.frames([]byte("key"))
	got, err := parse(frames, []byte("key"))
	if err != nil || got.kind() != "stream" || string(got.route[0]) != "client" {
		t.Errorf("got %+v (%v)", got, err)
	}
	_, forged := parse(frames, []byte("another key"))
	_, short := parse(frames[:4], []byte("key"))
	if forged == nil || short == nil {
		t.Errorf("with another key: %v; cut short: %v", forged, short)
	}
}
