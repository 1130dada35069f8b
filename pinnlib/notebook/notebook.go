// Package notebook shows figures, tables, controls and live training in a GoNB notebook.
//
//	model := notebook.FitFlow(observations, flow.Settings{})
//	notebook.Show(figure.History(model.History))
//
// GoNB runs each cell as a new program, so nothing outlives a cell except on disk. Fits are therefore kept in
// [Cache], by their graph, data and settings: a later cell repeats the call and gets the result at once.
// [Store] and [Load] keep other values.
//
// A function here that reads, fits or predicts displays every warning and note that the library gives it.
//
// Nothing here waits for a browser or opens a connection. Outside a notebook, only text is shown, on standard output.
//
// Unlike the rest of the library, these functions end the cell on an error, with its message.
//
// # Exercises
//
// An exercise is two cells. The first is the student's. As it stands it runs, and asks for an answer:
//
//	%%
//	period := notebook.Unanswered // replace this
//	course.CheckNumber("0.1", period)
//
// The answers are in package course, out of the student's sight, and an [Exercise] marks them. The second cell starts
// with [Solution], which folds its output:
//
//	// Solution 1.
//	%%
//	notebook.Solution()
//	notebook.Show(picture())
//
// Its code is folded by the metadata {"jupyter": {"source_hidden": true}}, and its first line stays in view.
package notebook

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// Check ends the cell with the error's message, if there is an error.
func Check(err error) {
	if err == nil {
		return
	}
	// The kernel itself says that it was interrupted.
	if !errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, err)
	} else if hasCheckpointSince(interruptTime) {
		send("", protocol.MIMETextPlain, "The fit has saved a checkpoint, and resumes from it when you run the cell again.")
	}
	os.Exit(1)
}

// Must returns the value of a call, or ends the cell with its error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Quick reports whether the environment variable PINNLAB_QUICK is set. It cuts all training short,
// to check that the notebooks run. The results then mean nothing.
func Quick() bool { return os.Getenv("PINNLAB_QUICK") != "" }
