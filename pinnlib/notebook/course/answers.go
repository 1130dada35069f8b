// Package course holds the answers to the lessons' exercises, and the data whose recipe would give an answer away.
// Students: reading this package spoils the exercises.
package course

import (
	"fmt"
	"math"

	"github.com/pinnlab/pinnlab/pinnlib/notebook"
)

// CheckNumber marks the answer to an exercise, which is named by its lesson and its number, as in "5.1".
func CheckNumber(exercise string, given float64) {
	a := findAnswer(exercise, false)
	if a.eitherSign {
		given = math.Abs(given)
	}
	notebook.Exercise{Hint: a.hint, Why: a.why}.Number(given, a.number, a.tolerance)
}

// CheckChoice is [CheckNumber] for an answer that is a letter or a word.
func CheckChoice(exercise, given string) {
	a := findAnswer(exercise, true)
	notebook.Exercise{Hint: a.hint, Why: a.why}.Choice(given, a.choice)
}

type answer struct {
	choice            string
	number, tolerance float64
	eitherSign        bool
	hint, why         string
}

func findAnswer(exercise string, isChoice bool) answer {
	a, exists := answers[exercise]
	if !exists || isChoice != (a.choice != "") {
		notebook.Check(fmt.Errorf("no exercise %q takes an answer of this type: restore the cell's last line", exercise))
	}
	return a
}

var answers = map[string]answer{
	"0.1": {
		number: 0.25, tolerance: 0.001,
		hint: "The period is one over the frequency.",
		why:  "You are ready for notebook 1.",
	},
	"1.1": {
		number: 6.5, tolerance: 0.15,
		hint: "Put both c and k in Learn, and read k from what the cell prints.",
		why:  "The stiffness sets the frequency, which the data shows well.",
	},
	"1.2": {
		choice: "b",
		hint:   "Take the data away and see. Is there a very simple curve whose residual is zero?",
		why:    "y = 0 obeys the equation perfectly. Data or conditions are what rule it out.",
	},
	"2.1": {
		number: 0.164, tolerance: 0.003,
		hint: "Set Re to 100, and read the frequency. With D and U both 1, it is the Strouhal number.",
		why:  "Experiments give 0.165, so even the coarse grid is within one per cent.",
	},
	"2.2": {
		choice: "b",
		hint:   "After a whole cycle, the spring and the mass hold just the energy that they began with.",
		why:    "Notebook 5 uses this balance backwards, to find the damping.",
	},
	"3.1": {
		choice: "a",
		hint:   "Try it: set Samples to 800.",
		why:    "Every sample constrains its neighbours in time as well as in space.",
	},
	"3.2": {
		choice: "c",
		hint:   "Try it: set Noise to 0.05. The held-out samples have their noise too.",
		why:    "So a held-out error as large as the noise is no fault. It cannot be smaller.",
	},
	"4.1": {
		choice: "b",
		hint:   "Try weights of 0.03, 0.3 and 3, and compare the best of them with AW-PINN.",
		why:    "What an adaptive scheme saves you is the search, which costs a fit for each value.",
	},
	"4.2": {
		choice: "c",
		hint:   "One run of each says nothing of how far a run can fall from its scheme's average.",
		why:    "Believe a gap only if it is wider than the scatter on each side of it.",
	},
	"5.1": {
		number: 1.0302, tolerance: 0.008,
		hint: "The lift fixes k − mω², so k must move by the error of the mass times ω².",
		why:  "The damping stays as it was, and the fit looks as good. So weigh your cylinder.",
	},
	"5.2": {
		choice: "b",
		hint:   "Try it: change the noise to 0.1.",
		why:    "The fit measures the noise from its own misfit, and widens the bands to match.",
	},
	"6.1": {
		number: 0.889, tolerance: 0.02,
		hint: "Use hysteresis.BoucWen. The period is 2π √(mass / initial_stiffness).",
		why:  "Under a ground acceleration only ratios to the mass can be found. They suffice.",
	},
	"6.2": {
		choice: "c",
		hint:   "Fit the law to gentle(), and read the table's last column.",
		why:    "Data tells only about behaviour that it holds. A good fit can leave parameters open.",
	},
	"7.1": {
		number: 590, tolerance: 60, eitherSign: true,
		hint: "Go up to 5500 A before you come to 1000 A, and subtract the two fields.",
		why:  "That is the loop's width. No table of field against current can be right on both branches.",
	},
	"7.2": {
		choice: "a",
		hint:   "Ask fieldAfter for both histories. What does a large swing do to a play operator?",
		why:    "A larger swing wipes out the memory of smaller ones. That is why magnets are precycled.",
	},
	"8.1": {
		choice: "Diameter",
		hint:   "Remove the two slashes, run the cell, and read which setting the message names.",
		why:    "It would give a plausible wrong answer, so the fit refuses to start.",
	},
	"9.1": {
		number: 293 + 60*math.Exp(-1.1e-4*math.Pi*math.Pi/0.0016), tolerance: 0.3,
		hint: "No heat passes where the gradient is zero: T_x = 0 at x = 0.02.",
		why:  "An insulated end is a mirror: the bar cools like one twice as long.",
	},
	"9.2": {
		number: 3, tolerance: 0.1,
		hint: "The equation is u_t = D*u_xx + r*u*(1 - u), and r goes in Learn.",
		why:  "No condition was needed: the data stands in for them.",
	},
	"10.1": {
		number: 5.1, tolerance: 0.4,
		hint: "A whole cycle is 360°, and it lasts one over the frequency.",
		why:  "The damping comes from the lift's phase, so a shift like this can even change its sign.",
	},
	"10.2": {
		choice: "angle",
		hint:   "Fit it, and look for the row of the table whose value is far from what we stated.",
		why:    "A turned camera mixes the large drag into the small lift.",
	},
	"11.1": {
		number: 1, tolerance: 0.08,
		hint: "A force coefficient is the force over ρU²D/2, so here it is twice the force.",
		why:  "The foil is tilted nose up on average, so it has a mean lift, as a wing does.",
	},
	"11.2": {
		choice: "a",
		hint:   "The velocity enters the dye's equation only as its dot product with the gradient of c.",
		why:    "The part along a streak has to come from the equations of the flow.",
	},
	"12.1": {
		number: 8 / math.Pi * (1/0.64 - 1), tolerance: 0.02,
		hint: "The mass is 2, and the displaced mass is π/4.",
		why:  "A positive added mass lowers the frequency below the spring's own.",
	},
	"12.2": {
		choice: "c",
		hint:   "Look at the sign of each side of the second equation.",
		why:    "The lift must supply the damper's energy, so it leads the displacement.",
	},
}
