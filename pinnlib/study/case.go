package study

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinnlab/pinnlab/datasets"
	"github.com/pinnlab/pinnlab/pinnlib/flow"
)

var builtIn = map[string]func() flow.Case{
	"viv-2dof":       datasets.VIV2DOF,
	"viv-1dof":       datasets.VIV1DOF,
	"fixed-cylinder": datasets.FixedCylinder,
	"openfoam":       datasets.OpenFOAM,
	"piv":            datasets.PIV,
	"turbulent-wake": datasets.TurbulentWake,
	"foil":           datasets.Foil,
	"dyed-square":    datasets.DyedSquare,
	"tandem":         datasets.Tandem,
	"moving-tandem":  datasets.MovingTandem,
	"obstacles":      datasets.Obstacles,
}

type loadedCase struct {
	flow.Case
	hash string
}

// load returns a case, which it reads only once.
func (s *Study) load(name string) (loadedCase, error) {
	known, loaded := s.cases[name]
	if loaded {
		return known, nil
	}
	c, err := s.readCase(name)
	if err != nil {
		return loadedCase{}, err
	}
	if c.Test.P == nil {
		return loadedCase{}, errors.New("it has no test.csv with t, x, y, u, v and p to score the fits on")
	}
	s.cases[name] = loadedCase{c, c.Hash()}
	return s.cases[name], nil
}

func (s *Study) readCase(name string) (flow.Case, error) {
	dataset := builtIn[name]
	if dataset != nil {
		return dataset(), nil
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(s.file), path)
	}
	info, err := os.Stat(path)
	if name == "" || err != nil || !info.IsDir() {
		names := strings.Join(slices.Sorted(maps.Keys(builtIn)), ", ")
		return flow.Case{}, fmt.Errorf("set case to one of %s, or to a case directory's path from the study file", names)
	}
	return flow.ReadCase(os.DirFS(path))
}
