package input

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
)

// maxCameras distinguishes cameras from the fields of a date or a time in the files' names.
const maxCameras = 16

// groupCameras returns one series for each directory or prefix in which the same frame numbers recur, with common
// indices. Any other files are one series.
func groupCameras(paths []string) ([]series, error) {
	all, err := newSeries(paths)
	if err != nil || all.numbered || len(paths) == 1 {
		return []series{all}, err
	}
	for _, pattern := range []*regexp.Regexp{decimalPattern, integerPattern} {
		cameras := splitByFrameNumber(all.paths, pattern)
		if cameras != nil {
			return cameras, nil
		}
	}
	return []series{all}, nil
}

// splitByFrameNumber returns nil unless frame numbers recur, and the rest of each name identifies a camera.
func splitByFrameNumber(paths []string, pattern *regexp.Regexp) []series {
	// Names that differ in more than their numbers are from different cameras.
	byTemplate := map[string][]string{}
	for _, path := range paths {
		template := pattern.ReplaceAllString(path, "\x00")
		byTemplate[template] = append(byTemplate[template], path)
	}
	byCamera, numbers := map[string][]string{}, map[string]float64{}
	for template, group := range byTemplate {
		fields := numeric.Map(group, func(path string) []string { return pattern.FindAllString(path, -1) })
		if fields[0] == nil {
			return nil
		}
		frameField, cameraFields := classifyFields(fields)
		for i, path := range group {
			camera := template
			for _, k := range cameraFields {
				camera += "\x00" + fields[i][k]
			}
			byCamera[camera] = append(byCamera[camera], path)
			numbers[path], _ = strconv.ParseFloat(fields[i][frameField], 64) // infinity is rejected below
		}
	}
	frameNumbers := listDistinct(slices.Collect(maps.Values(numbers)))
	if len(byCamera) > maxCameras || len(frameNumbers) == len(paths) || len(frameNumbers) < 2 {
		return nil
	}
	indices := computeIndices(frameNumbers)
	if indices == nil {
		return nil
	}
	var cameras []series
	for _, camera := range slices.Sorted(maps.Keys(byCamera)) {
		s := series{paths: byCamera[camera], numbered: true}
		slices.SortFunc(s.paths, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
		for _, path := range s.paths {
			rank, _ := slices.BinarySearch(frameNumbers, numbers[path])
			s.indices = append(s.indices, indices[rank])
		}
		cameras = append(cameras, s)
	}
	return cameras
}

// classifyFields takes the numbers in each of some names. The frame number is the last one with the most distinct
// values. Those that it does not determine identify the camera.
func classifyFields(fields [][]string) (frameField int, cameraFields []int) {
	countDistinct := func(j, k int) int {
		seen := map[[2]string]bool{}
		for _, numbers := range fields {
			seen[[2]string{numbers[j], numbers[k]}] = true
		}
		return len(seen)
	}
	for k := range fields[0] {
		if countDistinct(k, k) >= countDistinct(frameField, frameField) {
			frameField = k
		}
	}
	for k := range fields[0] {
		if countDistinct(frameField, k) > countDistinct(frameField, frameField) {
			cameraFields = append(cameraFields, k)
		}
	}
	return frameField, cameraFields
}
