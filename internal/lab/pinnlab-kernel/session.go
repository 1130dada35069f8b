package main

import (
	"regexp"
	"strings"
	"time"

	"github.com/pinnlab/pinnlab/internal/lab/cells"
)

const (
	tickPeriod = 100 * time.Millisecond
	// Run All sends its cells in a burst. It is over once none has come for this many ticks.
	burstTicks = 3
)

// session passes messages on, but hands GoNB one cell at a time, so that it can drop those that follow a failure.
type session struct {
	transmit func(message)
	notebook *cells.Notebook

	waiting     []message
	running     *message
	latest      message  // the last cell sent to GoNB, whose reply may overtake its error
	interrupted message  // the last cell that was
	failure     *message // a failed cell's reply, held back until the burst is over
	quietTicks  int

	kernelInfo  fields                 // GoNB's kernel_info_reply
	transcripts map[string]*transcript // by cell ID
}

type executeRequest struct {
	Code        string `json:"code"`
	StopOnError *bool  `json:"stop_on_error"`
}

func (s *session) handle(m message) {
	switch m.kind() {
	case "execute_request":
		if !s.replay(m) {
			s.startTranscript(m)
			s.waiting, s.quietTicks = append(s.waiting, m), 0
		}
	case "kernel_info_request":
		s.answerKernelInfo(m)
	case "kernel_info_reply":
		s.kernelInfo = decode[fields](m.content)
		s.send(m)
	case "execute_reply":
		s.finish(m)
	case "interrupt_request":
		s.interrupt(m)
	case "interrupt_reply": // We have sent our own.
	case "shutdown_reply":
		m.channel = control // GoNB sends every reply on shell.
		s.send(m)
	case "complete_request", "inspect_request":
		s.assist(m)
	case "stream":
		if !exitStatus.MatchString(decode[struct{ Text string }](m.content).Text) {
			s.send(m)
		}
	case "error":
		s.send(s.explained(m))
	default:
		s.send(m)
	}
	s.startNext()
}

func (s *session) startNext() {
	for s.running == nil && s.failure == nil && len(s.waiting) > 0 {
		cell := s.waiting[0]
		s.waiting = s.waiting[1:]
		code := decode[executeRequest](cell.content).Code
		err := s.notebook.Vet(code)
		if err == nil {
			s.running, s.latest = &cell, cell
			s.notebook.Remember(code)
			s.send(cell)
			return
		}
		content := failed(err.Error())
		s.publish(cell, cell.answer(iopub, "error", content))
		s.running = &cell
		content["status"], content["execution_count"] = "error", nil
		s.finish(cell.answer(shell, "execute_reply", content))
	}
}

func (s *session) finish(reply message) {
	cell := s.running
	s.running = nil
	stops := decode[executeRequest](cell.content).StopOnError
	fails := decode[struct{ Status string }](reply.content).Status == "error" && (stops == nil || *stops)
	if fails || cell.id() == s.interrupted.id() {
		s.failure = &reply
		return
	}
	s.send(reply)
}

func (s *session) interrupt(request message) {
	if s.running != nil {
		s.interrupted = *s.running
	}
	s.send(request.answer(control, "interrupt_reply", fields{"status": "ok"}))
}

func (s *session) tick() {
	// GoNB ignores an interrupt while it compiles, so we repeat it. It signals a cell's program only once.
	cell := s.running
	if cell != nil && cell.id() == s.interrupted.id() {
		again := cell.answer(control, "interrupt_request", fields{})
		again.inward = true
		s.send(again)
	}
	s.quietTicks++
	if s.failure != nil && s.quietTicks >= burstTicks {
		s.skipWaiting()
	}
}

func (s *session) skipWaiting() {
	note := "Not run, because a cell above failed.\n"
	if s.failure.parentID() == s.interrupted.id() {
		note = "Not run, because you stopped a cell above.\n"
	}
	s.send(*s.failure)
	for _, cell := range s.waiting {
		s.publish(cell,
			cell.answer(iopub, "stream", fields{"name": "stdout", "text": note}),
			cell.answer(shell, "execute_reply", fields{"status": "aborted", "execution_count": nil}))
	}
	s.waiting, s.failure = nil, nil
}

// publish sends our own answers to a request, between the two reports of status that Jupyter waits for.
func (s *session) publish(request message, answers ...message) {
	s.report(request, "busy")
	for _, answer := range answers {
		s.send(answer)
	}
	s.report(request, "idle")
	s.restoreBusyStatus()
}

// restoreBusyStatus follows the idle status of a request that was answered while a cell runs.
func (s *session) restoreBusyStatus() {
	if s.running != nil {
		s.report(*s.running, "busy")
	}
}

func (s *session) report(request message, state string) {
	s.send(request.answer(iopub, "status", fields{"execution_state": state}))
}

// GoNB's words for a program that ended badly, and for one that did not compile.
var (
	exitStatus  = regexp.MustCompile(`^(\^C\n)?(exit status \d+|signal: interrupt)\n?$`)
	failedBuild = regexp.MustCompile(`^(failed to run .*: exit status \d+$|parsing go files in )`)
)

// explained puts GoNB's error in a student's terms.
func (s *session) explained(m message) message {
	value := decode[struct{ Evalue string }](m.content).Evalue
	switch {
	case m.parentID() == s.interrupted.id():
		return s.interrupted.answer(iopub, "stream", fields{"name": "stdout", "text": "Stopped.\n"})
	case exitStatus.MatchString(value):
		m.content = encode(failed("The cell stopped at the error above."))
	case failedBuild.MatchString(value):
		hint := ""
		if m.parentID() == s.latest.id() {
			code := decode[executeRequest](s.latest.content).Code
			s.notebook.Forget(code)
			hint = s.notebook.ExplainUndefined(code)
		}
		m.content = encode(failed(strings.TrimSpace("The cell does not compile, so none of it took effect. " + hint)))
	}
	return m
}

func failed(reason string) fields {
	return fields{"ename": "Error", "evalue": reason, "traceback": []string{reason}}
}
