package setting

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestNamesAreRespelledThroughWrapping(t *testing.T) {
	inner := Errorf("%w in Speed.csv: give %s", io.EOF, Name("Speed"))
	outer := Errorf("%w or %s", inner, Name("Re"))
	err := fmt.Errorf("reading: %w", errors.Join(errors.New("first"), outer))
	expected := "reading: first\nEOF in Speed.csv: give Speed or Re"
	if err.Error() != expected {
		t.Errorf("a Go caller reads %q, expected %q", err, expected)
	}
	err = Respell(err, func(name Name) string { return "<" + string(name) + ">" })
	err = Respell(err, func(Name) string { return "too late" })
	expected = "reading: first\nEOF in Speed.csv: give <Speed> or <Re>"
	if err.Error() != expected {
		t.Errorf("respelled it reads %q, expected %q", err, expected)
	}
	if !errors.Is(err, io.EOF) {
		t.Error("the cause is lost")
	}
}
