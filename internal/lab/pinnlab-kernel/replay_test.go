package main

import (
	"slices"
	"strings"
	"testing"
)

func (b *bench) executeCell(id string, metadata cellMetadata) message {
	m := message{
		inward: true, header: encode(header{ID: id, Kind: "execute_request"}),
		metadata: encode(metadata), content: encode(fields{"code": "%%"}),
	}
	b.handle(m)
	return m
}

func TestAReplayGetsPastAndFutureOutputsWithoutASecondExecution(t *testing.T) {
	b := newBench()
	b.handle(b.request("start", "kernel_info_request", nil).answer(shell, "kernel_info_reply", fields{"status": "ok"}))
	original := b.executeCell("original", cellMetadata{CellID: "cell"})
	display := func(kind, text string) {
		b.handle(original.answer(iopub, kind, fields{"text": text, "transient": fields{"display_id": "view"}}))
	}
	display("display_data", "step 1")
	display("update_display_data", "step 2")

	b.request("reload", "kernel_info_request", nil)
	if !slices.ContainsFunc(b.sent, func(m message) bool { return strings.Contains(string(m.content), `{"cell":"%%"}`) }) {
		t.Error("no kernel_info_reply lists the running cell")
	}
	b.executeCell("replay", cellMetadata{CellID: "cell", Replay: true})
	if last := b.sent[len(b.sent)-1]; !strings.Contains(string(last.content), "busy") {
		t.Errorf("the last message is %s, expected a busy status", last.content)
	}
	display("update_display_data", "step 3")
	b.reply(original, "ok")

	b.expect(t, "run original", "original ok", "replay ok")
	var replayed []string
	for _, m := range b.sent {
		if m.parentID() == "replay" && m.displayID() != nil {
			replayed = append(replayed, m.kind()+" "+decode[struct{ Text string }](m.content).Text)
		}
	}
	expected := []string{"display_data step 2", "update_display_data step 3"}
	if !slices.Equal(replayed, expected) {
		t.Errorf("got %q, expected %q", replayed, expected)
	}
}

func TestATranscriptIsBounded(t *testing.T) {
	var history transcript
	for range 2 * maxTranscriptLength {
		history.record(message{})
	}
	if len(history.messages) != maxTranscriptLength {
		t.Errorf("the transcript has %d messages", len(history.messages))
	}
}
