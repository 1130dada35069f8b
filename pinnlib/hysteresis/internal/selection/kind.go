package selection

import "fmt"

// Kind names a family of models. Package hysteresis describes each.
type Kind string

// The kinds.
const (
	Best          Kind = ""
	Curve         Kind = "curve"
	StateSpace    Kind = "statespace"
	BoucWen       Kind = "boucwen"
	BWBN          Kind = "bwbn"
	Chaboche      Kind = "chaboche"
	JilesAtherton Kind = "jiles-atherton"
	LSTM          Kind = "lstm"
	PhyLSTM2      Kind = "phylstm2"
	PhyLSTM3      Kind = "phylstm3"
	BWLSTM        Kind = "bwlstm"
)

var networkCounts = map[Kind]int{LSTM: 1, PhyLSTM2: 2, PhyLSTM3: 3, BWLSTM: 3}

// IsNetwork reports whether the kind is made of LSTMs.
func (k Kind) IsNetwork() bool { return networkCounts[k] > 0 }

// Form is the structure of a state-space model or of a named law. Package hysteresis describes each.
type Form string

// The forms.
const (
	Static Form = "static"
	Free   Form = "free"
	Motion Form = "motion"
	Modes  Form = "modes"
)

var formDescriptions = map[Form]string{
	Static: "no inertia", Free: "free form", Motion: "equation of motion", Modes: "modes",
}

// Candidate is a model that was tried.
type Candidate struct {
	Kind Kind `json:"Kind"`
	// Form describes the variant of the kind.
	Form string `json:"Form,omitempty"`
	// Error is the RMS error on held-out measurements, in standard deviations of the output.
	Error float64 `json:"Error"`
}

// String returns the kind and form.
func (c Candidate) String() string {
	if c.Form == "" {
		return string(c.Kind)
	}
	return fmt.Sprintf("%s (%s)", c.Kind, c.Form)
}

// newCandidate names the form only for the kinds that have several.
func newCandidate(kind Kind, form Form) Candidate {
	if kind != StateSpace && kind != BoucWen {
		return Candidate{Kind: kind}
	}
	return Candidate{Kind: kind, Form: formDescriptions[form]}
}

// SkippedCandidate is a model that was not tried.
type SkippedCandidate struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}
