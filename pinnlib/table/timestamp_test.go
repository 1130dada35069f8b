package table

import (
	"testing"
)

// noon is 2026-03-01 12:00:00 UTC.
const noon = 1772366400

func TestTimestampsAreSeconds(t *testing.T) {
	for text, expected := range map[string][]float64{
		"t,a\n2026-03-01 12:00:00.125,1\n2026-03-01 12:00:01,2":      {noon + 0.125, noon + 1},
		"t,a\n2026-03-01T12:00:00Z,1\n2026-03-01T08:30:01.5-03:30,2": {noon, noon + 1.5},
		"t a\n2026-03-01 12:00:00.125 1\n2026-03-01 12:00:01 2":      {noon + 0.125, noon + 1},
		"date t a\n2026-03-01 12:00:00 1\n2026-03-02 13:00:00 2":     {noon, noon + 25*3600},
		"t;a\n01.03.2026 12:00:00,25;1,5\n01.03.2026 12:01;2":        {noon + 0.25, noon + 60},
		"t,a\n3/1/2026 12:00:00 PM,1\n3/13/2026 12:00:00 AM,2":       {noon, noon + 11.5*day},
		"t,a\n01/03/2026 12:00,1\n13/03/2026 12:00,2":                {noon, noon + 12*day},
		"t,a\n01-Mar-2026 12:00:00,1\n2026/03/01 12:00:02,2":         {noon, noon + 2},
		"t;a\n1 Mar 2026 12:00:00;1\nMarch 1, 2026 12:00:02;2":       {noon, noon + 2},
		"t,a\n23:59:59.5,1\n00:00:00.25,2":                           {day - 0.5, day + 0.25},
	} {
		t.Run(text, func(t *testing.T) { expectNumbers(t, parse(t, text), "t", expected...) })
	}
	days := parse(t, "day,a\n2026-03-01,1\n2026-03-02,2").Columns[0]
	if days.Label(1) != "2026-03-02" {
		t.Errorf("a record is labelled %q", days.Label(1))
	}
}

func TestAmbiguousTimestampsAreRejected(t *testing.T) {
	expectError(t, findFirstError("t,a\n01/03/2026 12:00,1\n02/03/2026 12:00,2"), "day or the month first")
	expectError(t, findFirstError("a;b\n1,25;1\n01.05.2026;2"), `line 3: column "a" mixes`)
	expectError(t, findFirstError("t,a\n2026-02-28 12:00,1\n2026-02-30 12:00,2"), "line 3")
	expectError(t, findFirstError("t,a\n12:30,1\n12:31,2"), "not a number")
}

func TestFooterIsSkipped(t *testing.T) {
	for _, text := range []string{
		"a,b\n1,2\n3,4\n\nData File ends\n",
		"a;b;c\n1;2;0\n3;4;0\n;;\nEnd of data;;\nPoints;2;\n",
		"a b\n1 2\n3 4\nThe end\n-----\nRows written: 2\n",
		"a\n1\n3\nend of file",
	} {
		read := parse(t, text)
		expectNumbers(t, read, "a", 1, 3)
		if len(read.Notes) != 1 {
			t.Errorf("%q has the notes %q", text, read.Notes)
		}
	}
	expectError(t, findFirstError("a,b\n1,2\npaused\n3,4"), "line 3")
	expectError(t, findFirstError("a,b\n1,2\n3,4\noverload,6"), "line 4")
}
