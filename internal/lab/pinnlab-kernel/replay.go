package main

import (
	"maps"
	"slices"
)

// maxTranscriptLength bounds the memory of a cell that prints without end. The oldest messages are dropped.
const maxTranscriptLength = 1000

// transcript holds what has been sent for the latest execution of a cell. A reloaded page has lost those messages,
// and ignores further ones, so the extension in package lab asks for them with a replay request.
type transcript struct {
	request  message
	messages []message
	// replayRequests get a copy of each further message.
	replayRequests []message
}

type cellMetadata struct {
	CellID string `json:"cellId"`
	Replay bool   `json:"pinnlab_replay"`
}

func (s *session) startTranscript(request message) {
	id := decode[cellMetadata](request.metadata).CellID
	if id == "" {
		return
	}
	if s.transcripts == nil {
		s.transcripts = map[string]*transcript{}
	}
	s.transcripts[id] = &transcript{request: request}
}

// send transmits a message, and adds it to the transcript of the request that it answers.
func (s *session) send(m message) {
	s.transmit(m)
	if m.inward || m.channel == stdin {
		return
	}
	parentID := m.parentID()
	for _, t := range s.transcripts {
		if t.request.id() == parentID {
			t.record(m)
			for _, request := range t.replayRequests {
				s.transmit(m.copyFor(request))
			}
		}
	}
}

// record keeps only the latest content of a display that is updated in place.
func (t *transcript) record(m message) {
	if m.kind() == "update_display_data" {
		id := m.displayID()
		index := slices.IndexFunc(t.messages, func(other message) bool {
			return other.kind() == "display_data" && other.displayID() == id
		})
		if index >= 0 {
			t.messages[index].content = m.content
			return
		}
	}
	t.messages = append(t.messages[max(0, len(t.messages)+1-maxTranscriptLength):], m)
}

// replay reports whether an execute request is a replay request, and answers it if so.
func (s *session) replay(request message) bool {
	metadata := decode[cellMetadata](request.metadata)
	t := s.transcripts[metadata.CellID]
	if !metadata.Replay || t == nil {
		return false
	}
	for _, m := range t.messages {
		s.transmit(m.copyFor(request))
	}
	t.replayRequests = append(t.replayRequests, request)
	s.restoreBusyStatus()
	return true
}

// answerKernelInfo adds the code of each transcript to GoNB's reply. GoNB itself would answer only between cells.
func (s *session) answerKernelInfo(request message) {
	if s.kernelInfo == nil {
		s.send(request)
		return
	}
	content, codeByCellID := maps.Clone(s.kernelInfo), fields{}
	for id, t := range s.transcripts {
		codeByCellID[id] = decode[executeRequest](t.request.content).Code
	}
	content["pinnlab_cells"] = codeByCellID
	s.publish(request, request.answer(request.channel, "kernel_info_reply", content))
}
