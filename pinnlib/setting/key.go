package setting

import (
	"regexp"
	"strings"
)

// irregularKeys are those that are not their setting's name in lower case.
var irregularKeys = map[Name]string{
	"Units.Time":     "time-unit",
	"Units.Length":   "length-unit",
	"Units.Velocity": "velocity-unit",
	"Bodies":         "body",
	"Motions":        "motion",
	"Centres":        "centre",
	"JobCount":       "jobs",
	"BinCount":       "bins",
	"ModeCount":      "modes",
	"PointCount":     "points",
	"SegmentCount":   "segments",
	"Pivots":         "pivot",
}

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

// FormatKey spells a setting as a key of a campaign file: LearnRe is learn-re.
func FormatKey(name Name) string {
	key, ok := irregularKeys[name]
	if ok {
		return key
	}
	return strings.ToLower(wordBoundary.ReplaceAllString(string(name), "$1-$2"))
}

// FormatFlag spells a setting as a command-line flag: LearnRe is --learn-re.
func FormatFlag(name Name) string { return "--" + FormatKey(name) }
