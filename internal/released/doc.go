// Package released pins what users of a release rely on: the Go snippets of its docs, and its run directories.
//
// Each directory under testdata/flow holds a run of format 1 or, as its name says, 2, fitted with tiny networks to our
// own simulated flows, and what that release printed from it.
// testdata/stopped is a fit that was interrupted. The command's tests read both.
// Nothing in them may be made again with a later version.
package released
