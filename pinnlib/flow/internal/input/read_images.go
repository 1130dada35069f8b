package input

import (
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // each of these lets image.Decode read its format
	_ "image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"

	"github.com/pinnlab/pinnlab/pinnlib/internal/numeric"
	"github.com/pinnlab/pinnlab/pinnlib/setting"
)

const (
	scaleSetting = setting.Name("Scale")
	// maxPixels bounds one image, and keptPixels those that are taken from them all. A fit sees no more.
	maxPixels, keptPixels = 100_000_000, 2_000_000
)

var imageExtensions = []string{".png", ".tif", ".tiff", ".bmp", ".jpg", ".jpeg"}

// readImages takes the brightness, from 0 to 1, as a dye's concentration. y runs up the image.
func (r *filesReader) readImages() (dye Field, reading Reading, err error) {
	if !(r.Scale > 0) || !numeric.IsFinite(r.Scale) {
		return dye, reading, setting.Errorf("%s is a directory of images: give the side of a pixel with %s",
			r.Dye, scaleSetting)
	}
	if !r.Steady && (!(r.DT > 0) || !numeric.IsFinite(r.DT)) {
		return dye, reading, setting.Errorf("%s is a directory of images: give the time between them with %s",
			r.Dye, dtOption)
	}
	files, err := listImages(r.Dye)
	if err != nil {
		return dye, reading, err
	}
	selected := files.selectFrames(r.Frames)
	if selected.paths == nil {
		return dye, reading, r.Frames.newEmptyError(r.Dye, len(files.paths))
	}
	files = selected
	rng := rand.New(rand.NewPCG(1, 1))
	var size image.Point
	for i, path := range files.paths {
		if r.Context != nil && r.Context.Err() != nil {
			return dye, reading, r.Context.Err()
		}
		img, err := decodeImage(path)
		if err != nil {
			return dye, reading, fmt.Errorf("%s: %w", path, err)
		}
		if i == 0 {
			size = img.Bounds().Size()
		}
		if img.Bounds().Size() != size {
			return dye, reading, fmt.Errorf("%s has %v pixels and %s has %v: keep only the frames of one camera "+
				"in the directory", path, img.Bounds().Size(), files.paths[0], size)
		}
		r.sampleImage(&dye, img, r.DT*float64(files.indices[i]), keptPixels/len(files.paths), rng)
	}
	if dye.Len() == 0 {
		return dye, reading, fmt.Errorf("%s: every pixel is transparent: check the export", r.Dye)
	}
	dye.Units = r.Units
	reading.Notes = files.describe(r.DT)
	reading.notef("%s: took %d of the images' pixels, over x from %g to %g and y from %g to %g", r.Dye, dye.Len(),
		r.Origin[0], r.Origin[0]+r.Scale*float64(size.X), r.Origin[1], r.Origin[1]+r.Scale*float64(size.Y))
	return dye, reading, nil
}

func listImages(dir string) (series, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return series{}, err
	}
	var paths []string
	for _, entry := range entries {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if slices.Contains(imageExtensions, extension) && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	if len(paths) == 0 {
		return series{}, fmt.Errorf("%s holds no images: their names end in %s",
			dir, strings.Join(imageExtensions, ", "))
	}
	return newSeries(paths)
}

func decodeImage(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	config, _, err := image.DecodeConfig(file)
	if err != nil {
		return nil, err
	}
	if config.Width*config.Height > maxPixels {
		return nil, fmt.Errorf("it has more than %d million pixels: scale it down", maxPixels/1_000_000)
	}
	_, err = file.Seek(0, io.SeekStart)
	if err != nil {
		return nil, err
	}
	img, _, err := image.Decode(file)
	return img, err
}

// sampleImage adds about count pixels at most, one from each square of a grid. A transparent pixel is a mask.
func (r *filesReader) sampleImage(dye *Field, img image.Image, t float64, count int, rng *rand.Rand) {
	bounds := img.Bounds()
	side := int(math.Ceil(math.Sqrt(float64(bounds.Dx()*bounds.Dy()) / float64(max(1, count)))))
	for top := 0; top < bounds.Dy(); top += side {
		for left := 0; left < bounds.Dx(); left += side {
			column, row := left+rng.IntN(side), top+rng.IntN(side)
			if column >= bounds.Dx() || row >= bounds.Dy() {
				continue
			}
			pixel := img.At(bounds.Min.X+column, bounds.Min.Y+row)
			_, _, _, opacity := pixel.RGBA()
			if opacity < math.MaxUint16 {
				continue
			}
			dye.T = append(dye.T, t)
			dye.X = append(dye.X, r.Origin[0]+r.Scale*(float64(column)+0.5))
			dye.Y = append(dye.Y, r.Origin[1]+r.Scale*(float64(bounds.Dy()-row)-0.5))
			dye.C = append(dye.C, float64(color.Gray16Model.Convert(pixel).(color.Gray16).Y)/math.MaxUint16)
		}
	}
}
