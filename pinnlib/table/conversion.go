package table

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
)

// The messages for formats that are not read. Each ends in a command that converts FILE to one that is.
const (
	hdf5Conversion = `HDF5 is not read: convert the file with ` +
		`python -c "import sys,h5py,numpy; f=h5py.File(sys.argv[1]); a=[]; f.visit(a.append); ` +
		`numpy.savez(sys.argv[1]+'.npz', **{k.replace('/','_'): f[k][()] for k in a if hasattr(f[k],'shape')})" FILE`
	netCDFConversion = `NetCDF is not read: convert the file with ` +
		`python -c "import sys,numpy,xarray; d=xarray.open_dataset(sys.argv[1],decode_times=False); ` +
		`numpy.savez(sys.argv[1]+'.npz', **{k+(' ['+v.attrs['units'].split(' since')[0]+']' ` +
		`if 'units' in v.attrs else ''): v.values for k,v in d.variables.items()})" FILE`
	matlabConversion = `MATLAB's -v7.3 format is not read: convert the file in MATLAB with ` +
		`s = load('FILE'); save('converted.mat', '-struct', 's', '-v7')`
)

// literalPath matches the paths that need no quoting in a shell or in MATLAB.
var literalPath = regexp.MustCompile(`^[\w./][\w./-]*$`)

func explainConversion(message, path string) error {
	if literalPath.MatchString(path) {
		message = strings.Replace(message, "FILE", path, 1)
	}
	return errors.New(message)
}

func isNetCDFName(path string) bool {
	return strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".nc")
}
