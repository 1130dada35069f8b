package campaign_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/campaign"
	"github.com/pinnlab/pinnlab/pinnlib/diagnostics"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
	"github.com/pinnlab/pinnlab/pinnlib/study"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openCampaign(t *testing.T, directory, output, text string) *campaign.Campaign {
	t.Helper()
	file := filepath.Join(directory, "sweep.toml")
	must(t, os.WriteFile(file, []byte(text), 0o666))
	c, err := campaign.Open(file, filepath.Join(directory, output))
	must(t, err)
	return c
}

func readText(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}

func TestInvalidFilesAreRejected(t *testing.T) {
	const run = "[[run]]\nreduced-velocity = 5\nvelocity = 'v.csv'\n"
	for text, expected := range map[string]string{
		"re = 100":                           "[[run]]",
		"re = 100\nframe = lab\n" + run:      "line 2",
		"reynolds = 100\n" + run:             `unknown key "reynolds"`,
		"re = 'high'\n" + run:                `re cannot be "high"`,
		"re = nan\n" + run:                   "re:",
		run:                                  "set re",
		"re = 100\nseries = 's.csv'\n" + run: "set either",
		"re = 100\nnatural_frequency = 2\n" + run:        "reduced-velocity and natural-frequency",
		"re = 100\ndiameter = -1\n" + run:                "diameter must be a positive",
		"re = 100\ncentre = [1, 2, 3]\n" + run:           "centre: expected a list of 2",
		"re = 100\ncolumns = 't'\n" + run:                "expected KEY=COLUMN",
		"re = 100\npreset = 'quick'\n" + run:             "unknown preset",
		"learn-re = true\nlearn_re = false\n" + run:      "set twice",
		"re = 100\n" + run + "[[run]]\nseries = 's.csv'": "run 2: the natural frequency is unknown",
	} {
		file := filepath.Join(t.TempDir(), "sweep.toml")
		must(t, os.WriteFile(file, []byte(text), 0o666))
		_, err := campaign.Open(file, "unused")
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q gave %v, expected %q", text, err, expected)
		}
	}
}

// A cylinder of 20 mm in water at 0.1 m/s, on a spring of 1 Hz, oscillates at 0.9 Hz with an amplitude of 10 mm.
func TestSeriesInLaboratoryUnitsGiveTheHarmonicResponse(t *testing.T) {
	const mass, damping, omega, amplitude, forceUnit = 0.8, 0.2, 2 * math.Pi * 0.9, 0.01, 0.1
	const elastic, viscous, displacedMass = mass * (4*math.Pi*math.Pi - omega*omega), damping * omega, 0.1 * math.Pi
	directory, moving, fixed := t.TempDir(), "Time (ms);Y (mm);Fx (N/m);Fy (N/m)\n", "t [s],y [m],Cd,Cl\n"
	for i := range 300 {
		sin, cos := math.Sincos(omega * 0.02 * float64(i))
		drag, lift := 0.2+0.05*sin*cos, amplitude*(elastic*cos-viscous*sin)
		moving += fmt.Sprintf("%d;%.9f;%.9f;%.9f\n", 20*i, 1000*amplitude*cos, drag, lift)
		fixed += fmt.Sprintf("%g,0,1.3,%.9f\n", 0.02*float64(i), 0.3*sin)
	}
	must(t, os.WriteFile(filepath.Join(directory, "moving.csv"), []byte(moving), 0o666))
	must(t, os.WriteFile(filepath.Join(directory, "fixed.csv"), []byte(fixed), 0o666))
	summary, err := openCampaign(t, directory, "out", `
		title = "<script>"
		diameter = 0.02
		speed = 0.1
		density = 1000
		series = "moving.csv"
		[[run]]
		name = "=1+1;=2 <script>"
		natural_frequency = 1
		[[run]]
		mass = 0.8
		columns = {t = 1, lift = "Fy"}
		[[run]]
		series = "fixed.csv"
		reduced-velocity = 2
		[[run]]
		series = "<script>.csv"
		reduced-velocity = 7`).RunAndSummarise(t.Context(), campaign.Options{})
	must(t, err)

	assertNear := func(name string, actual diagnostics.Estimate, expected float64) {
		t.Helper()
		if !(math.Abs(actual.Value/expected-1) <= 1e-4 && actual.Error <= 1e-3*expected) {
			t.Errorf("%s is %v, expected %g", name, actual, expected)
		}
	}
	vortexElastic := elastic - displacedMass*omega*omega
	for _, p := range summary.Points[:2] {
		must(t, p.Err)
		assertNear("the reduced velocity", p.ReducedVelocity, 5)
		assertNear("the amplitude", p.Amplitude, 0.5)
		assertNear("the frequency ratio", p.FrequencyRatio, 0.9)
		assertNear("the Strouhal number", p.Strouhal, 0.18)
		assertNear("the mean drag", p.MeanDrag, 2)
		assertNear("the rms lift", p.RMSLift, amplitude*math.Hypot(elastic, viscous)/math.Sqrt2/forceUnit)
		assertNear("the phase", p.Phase, math.Atan2(viscous, elastic)*180/math.Pi)
		assertNear("the added mass", p.AddedMass, elastic/(omega*omega*displacedMass))
		assertNear("the excitation", p.LiftInPhaseWithVelocity, amplitude*viscous/forceUnit)
		assertNear("the vortex phase", p.VortexPhase, math.Atan2(viscous, vortexElastic)*180/math.Pi)
		assertNear("the rms vortex lift", p.RMSVortexLift, amplitude*math.Hypot(vortexElastic, viscous)/math.Sqrt2/forceUnit)
	}
	assertNear("the fixed body's rms lift", summary.Points[2].RMSLift, 0.3/math.Sqrt2)
	assertNear("the fixed body's mean drag", summary.Points[2].MeanDrag, 1.3)

	table, page := readText(t, directory, "out", "response.csv"), readText(t, directory, "out", "report.html")
	if !strings.Contains(table, "\n1-1-2-script,5,0,") || !strings.Contains(table, ",failed,") ||
		strings.ContainsAny(table, "=;") {
		t.Errorf("response.csv is\n%s", table)
	}
	if strings.Contains(page, "<script>") || !strings.Contains(page, "&lt;script&gt;.csv") {
		t.Error("report.html holds a script, or does not name the missing file")
	}
}

const twoFits = `
	re = 100
	frame = "lab"
	steps = 30
	velocity = "case/tr*.csv"
	motion = "case/motion.csv"
	[[run]]
	name = "first"
	reduced-velocity = 6
	[[run]]
	name = "second"
	reduced-velocity = 7
	seed = 1
	frames = "2:"
	crop = "-2,6,-4,4"
`

func TestFitsResumeSurviveAFailureAndDoNotDependOnConcurrency(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "a [b]")
	observations, err := study.Flaws{Samples: 6000}.Apply(datasets.VIV1DOF().Observations, 1)
	must(t, err)
	var isDropped []bool
	for _, time := range observations.Samples.T {
		isDropped = append(isDropped, int(math.Round(20*time))%8 != 0)
	}
	observations.Samples.Delete(isDropped)
	must(t, flow.WriteCase(filepath.Join(directory, "case"), flow.Case{Observations: observations}))
	concurrent, err := openCampaign(t, directory, "concurrent", twoFits).
		RunAndSummarise(t.Context(), campaign.Options{JobCount: 2})
	must(t, err)
	must(t, errors.Join(concurrent.Points[0].Err, concurrent.Points[1].Err))

	text := twoFits + "[[run]]\nname = 'bad'\nreduced-velocity = 8\ncolumns = 'u=nothing'\n"
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err = openCampaign(t, directory, "serial", text).Run(ctx, campaign.Options{JobCount: 1, Log: func(line string) {
		if strings.HasPrefix(line, "first: step") {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the error is %v, expected a cancellation", err)
	}
	// As a Slurm array does, with a process for each run and one for the summary.
	for _, name := range []string{"bad", "first"} {
		err = openCampaign(t, directory, "serial", text).Run(t.Context(), campaign.Options{Only: []string{name}})
		if (err != nil) != (name == "bad") {
			t.Fatalf("run %s gave %v", name, err)
		}
	}
	serial, err := openCampaign(t, directory, "serial", text).Summarise(t.Context())
	must(t, err)
	if !strings.Contains(fmt.Sprint(serial.Points[2].Err), "nothing") || serial.Points[0].Report.Trusted() {
		t.Errorf("the failed run has the error %v, and 30 steps gave %v", serial.Points[2].Err, serial.Points[0].Report)
	}
	rows := strings.SplitAfter(readText(t, directory, "serial", "response.csv"), "\n")
	expected := readText(t, directory, "concurrent", "response.csv")
	if !strings.HasPrefix(expected, rows[0]+rows[1]) || !strings.Contains(rows[2], ",pending,") {
		t.Errorf("the serial response is\n%s\nand the concurrent one\n%s", rows, expected)
	}

	assertPending := func(text string, expected ...string) {
		t.Helper()
		names, err := openCampaign(t, directory, "concurrent", text).ListPending(t.Context())
		if err != nil || !slices.Equal(names, expected) {
			t.Errorf("%v are pending (%v), expected %v", names, err, expected)
		}
	}
	assertPending(strings.NewReplacer("first", "renamed", "= 6", "= 6.5").Replace(twoFits))
	assertPending(strings.Replace(twoFits, "seed = 1", "seed = 2", 1), "second")
	motion := []byte(readText(t, directory, "case", "motion.csv"))
	motion = bytes.Replace(motion, []byte("5"), []byte("6"), 1)
	must(t, os.WriteFile(filepath.Join(directory, "case", "motion.csv"), motion, 0o666))
	assertPending(twoFits, "first", "second")
}

func TestSlurmScriptPassesTextAsText(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the script needs a Unix shell")
	}
	directory := filepath.Join(t.TempDir(), "it's $(echo run)")
	must(t, os.Mkdir(directory, 0o777))
	program := filepath.Join(directory, "pinnlab")
	must(t, os.WriteFile(program, []byte("#!/bin/sh\nprintf '%s|' \"$@\""), 0o777))
	text := strings.Replace(twoFits, "second", "--Ur 7, $(echo run)", 1)
	script, err := openCampaign(t, directory, "out", text).Slurm(t.Context(), program)
	must(t, err)
	shell := exec.CommandContext(t.Context(), "bash", "-c", script)
	shell.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=1")
	actual, err := shell.Output()
	expected := fmt.Sprintf("flow|campaign|%s/sweep.toml|--out|%[1]s/out|--only|Ur-7-echo-run|", directory)
	if err != nil || string(actual) != expected {
		t.Errorf("the script ran %q (%v), expected %q", actual, err, expected)
	}
}
