// Package flow holds the accuracy suite's flows.
package flow
