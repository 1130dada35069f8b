package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	day         = 24 * 60 * 60
	datePattern = `(\d{1,4})[-/.](\d{1,2}|[A-Za-z]{3})[-/.](\d{1,4})`
)

var (
	stampPattern = regexp.MustCompile(`^(?:` + datePattern + `(?:$|T|_|,? +))?` +
		`(?:(\d+):([0-5]\d)(?::([0-6]\d(?:[.,]\d+)?))? ?(?i:([AP])M)? ?(?:Z|UTC|([-+]\d\d):?(\d\d)?)?)?$`)
	// spelledDate matches the start of "1 Mar 2026" and of "March 1, 2026".
	spelledDate     = regexp.MustCompile(`^(?:(\d\d?) ([A-Za-z]{3})[a-z]*|([A-Za-z]{3})[a-z]* (\d\d?),?) (\d{4})`)
	dateBesideClock = regexp.MustCompile(`(` + datePattern + `) (\d+:\d\d)`)
	monthNames      = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
)

// timestamp is a cell that holds a date, a time of day, or both.
type timestamp struct {
	hasDate, hasClock bool
	// date is in seconds since 1970. swapped is the date with the day and the month the other way round, for one like
	// 01/02/2026. Either is NaN if there is no such date.
	date, swapped float64
	clock         float64
}

func parseTimestamp(cell []byte) (s timestamp, ok bool) {
	if len(cell) < len("0:00:00") {
		return s, false
	}
	cell = spelledDate.ReplaceAll(cell, []byte("$1$4-$2$3-$5"))
	m := stampPattern.FindStringSubmatch(string(cell))
	// Without a date, 12:30 could be hours or minutes.
	if m == nil || m[1] == "" && m[6] == "" {
		return s, false
	}
	s.hasDate, s.hasClock = m[1] != "", m[4] != ""
	if s.hasDate {
		s.date, s.swapped = parseDate(m[1], m[2], m[3], cell[len(m[1])])
	}
	hours := parseOrZero(m[4])
	if m[7] != "" {
		hours = math.Mod(hours, 12)
	}
	if strings.EqualFold(m[7], "P") {
		hours += 12
	}
	zone := parseOrZero(m[8])*3600 + math.Copysign(parseOrZero(m[9])*60, parseOrZero(m[8]))
	s.clock = hours*3600 + parseOrZero(m[5])*60 + parseOrZero(m[6]) - zone
	return s, !math.IsNaN(s.date) || !math.IsNaN(s.swapped)
}

func parseOrZero(text string) float64 {
	value, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value
}

// parseDate reads a date with the year first, or else with the day first. Only slashes and dashes allow the month first.
func parseDate(first, middle, last string, mark byte) (date, swapped float64) {
	named := slices.Index(monthNames, strings.ToLower(middle)) + 1
	a, b, c := int(parseOrZero(first)), max(named, int(parseOrZero(middle))), int(parseOrZero(last))
	switch {
	case len(first) == 4:
		date = computeMidnight(a, b, c)
		return date, date
	case len(last) == 2 && mark != '.':
		c += 2000
	case len(last) != 4:
		return math.NaN(), math.NaN()
	}
	date = computeMidnight(c, b, a)
	if named > 0 || mark == '.' {
		return date, date
	}
	return date, computeMidnight(c, a, b)
}

func computeMidnight(year, month, dayOfMonth int) float64 {
	t := time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	if t.Day() != dayOfMonth || int(t.Month()) != month {
		return math.NaN()
	}
	return float64(t.Unix())
}

// timestampColumn gathers what a column's timestamps show.
type timestampColumn struct {
	count, firstRow   int
	hasDate, hasClock bool
	mixed             bool
	// swapped holds the column with months first, from the first date for which that makes a difference.
	swapped                    []float64
	notDayFirst, notMonthFirst bool
	// lowSwap and highSwap bound that difference. If they are equal, the order changes no interval.
	lowSwap, highSwap float64
	passedDays        float64
	lastClock         float64
	last              timestamp
	lastCell          string
}

// read returns a timestamp's seconds, or NaN. before holds the column's values so far.
func (c *timestampColumn) read(cell []byte, before []float64) (seconds float64, ok bool) {
	// The rows of a snapshot share a time, and matching it anew would take longer than all the rest.
	if string(cell) != c.lastCell {
		c.last, ok = parseTimestamp(cell)
		if !ok {
			c.lastCell = ""
			return math.NaN(), false
		}
		c.lastCell = string(cell)
	}
	return c.add(c.last, before), true
}

func (c *timestampColumn) add(s timestamp, before []float64) float64 {
	if c.count == 0 {
		c.firstRow, c.hasDate, c.lastClock = len(before), s.hasDate, s.clock
		c.lowSwap, c.highSwap = math.Inf(1), math.Inf(-1)
	}
	c.count++
	c.hasClock = c.hasClock || s.hasClock
	c.mixed = c.mixed || s.hasDate != c.hasDate
	if !s.hasDate {
		return c.unwrapMidnight(s.clock)
	}
	c.notDayFirst = c.notDayFirst || math.IsNaN(s.date)
	c.notMonthFirst = c.notMonthFirst || math.IsNaN(s.swapped)
	c.lowSwap, c.highSwap = min(c.lowSwap, s.swapped-s.date), max(c.highSwap, s.swapped-s.date)
	if c.swapped != nil || s.swapped != s.date {
		c.swapped = append(c.swapped, before[len(c.swapped):]...)
		c.swapped = append(c.swapped, s.swapped+s.clock)
	}
	return s.date + s.clock
}

// unwrapMidnight takes a time of day that falls by over half a day to be on the next one.
func (c *timestampColumn) unwrapMidnight(clock float64) float64 {
	switch {
	case clock < c.lastClock-day/2 && c.lastClock < day:
		c.passedDays++
	case clock > c.lastClock+day/2 && c.passedDays > 0:
		c.passedDays--
	}
	c.lastClock = clock
	return clock + c.passedDays*day
}

// resolveTimestamps makes each column of timestamps one of seconds, or sets its valueErr.
func (d *delimited) resolveTimestamps() {
	var dates, clocks []*Column
	for i, c := range d.Columns {
		s := &d.timestamps[i]
		if s.count == 0 {
			continue
		}
		if s.notDayFirst {
			copy(c.Values, s.swapped)
		}
		c.Unit, c.dated = "s", s.hasDate
		numbers := count(c.Values, func(v float64) bool { return !math.IsNaN(v) })
		switch {
		case s.notDayFirst && s.notMonthFirst, !s.notDayFirst && !s.notMonthFirst && s.lowSwap < s.highSwap:
			c.valueErr = d.Errorf(s.firstRow, "the dates in column %.60q may have the day or the month first: "+
				"write them like 2026-03-01", c.Name)
		case s.mixed || numbers > s.count:
			c.valueErr = d.Errorf(s.firstRow,
				"column %.60q mixes numbers, dates or times of day: write all its cells alike", c.Name)
		case !s.notDayFirst && !s.notMonthFirst && s.swapped != nil:
			d.Notes = append(d.Notes, fmt.Sprintf("the date in column %.60q is read with the day first, as %s; "+
				"the other order would change no interval", c.Name, formatTimestamp(c.Values[s.firstRow])))
		}
		if !s.hasClock {
			dates = append(dates, c)
		} else if !s.hasDate {
			clocks = append(clocks, c)
		}
	}
	if len(dates) == 1 && len(clocks) == 1 {
		joinDateAndClock(dates[0], clocks[0])
	}
}

// joinDateAndClock adds a column of dates to one of times of day.
func joinDateAndClock(dates, clocks *Column) {
	for row, date := range dates.Values {
		clocks.Values[row] = date + math.Mod(clocks.Values[row], day)
	}
	clocks.dated, clocks.valueErr = true, cmp.Or(clocks.valueErr, dates.valueErr)
}

// joinTimestamps makes one cell of each date and the time after it, where spaces separate the cells.
func joinTimestamps(text []byte) []byte { return dateBesideClock.ReplaceAll(text, []byte("${1}T${5}")) }

func formatTimestamp(seconds float64) string {
	label := time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC().Format("2006-01-02 15:04:05.999999")
	return strings.TrimSuffix(label, " 00:00:00")
}
