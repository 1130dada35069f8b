package main

import "unicode/utf8"

// assist answers Tab or Shift+Tab.
func (s *session) assist(request message) {
	at := decode[struct {
		Code   string `json:"code"`
		Cursor int    `json:"cursor_pos"` // counted in characters
	}](request.content)
	code := []rune(at.Code)
	cursor := min(max(at.Cursor, 0), len(code))
	before, after := string(code[:cursor]), string(code[cursor:])

	kind, answer := "complete_reply", s.completion
	if request.kind() == "inspect_request" {
		kind, answer = "inspect_reply", s.description
	}
	content, err := answer(before, after)
	content["status"], content["metadata"] = "ok", fields{}
	if err != nil {
		content = failed(err.Error())
		content["status"] = "error"
	}
	s.publish(request, request.answer(shell, kind, content))
}

func (s *session) completion(before, after string) (fields, error) {
	names, typed, err := s.notebook.Complete(before, after)
	end := utf8.RuneCountInString(before)
	start := end - utf8.RuneCountInString(typed)
	return fields{"matches": append([]string{}, names...), "cursor_start": start, "cursor_end": end}, err
}

func (s *session) description(before, after string) (fields, error) {
	text, err := s.notebook.Describe(before, after)
	return fields{"found": text != "", "data": fields{"text/plain": text}}, err
}
