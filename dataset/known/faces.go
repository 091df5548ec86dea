package known

import (
	"context"
	"fmt"
	"math"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/files"
	"github.com/strata/strata/internal/kernel"
)

// The supplement to Hinton and Salakhutdinov (2006) gives the ranges of the
// angles and scales, and 414 patches a face. Steps of 4° and 0.05 make that many.
const (
	faceSide, patchSide         = 64, 25
	angles, firstAngle, turn    = 46, -90, 4
	scales, firstScale, zoom    = 9, 1.4, 0.05
	people, trainPeople, poses  = 40, 30, 10
	patchesPerFace, patchPixels = angles * scales, patchSide * patchSide
)

var olivetti = local{"olivetti", "Sam Roweis's page of data for MATLAB"}

func loadPatches(ctx context.Context, o Options) (train, test *dataset.Table, err error) {
	t, err := olivetti.read(ctx, o, "olivettifaces.mat:faces", files.Options{Transpose: true})
	if err != nil {
		return nil, nil, err
	}
	var faces dataset.Matrix
	if t.Block != nil {
		faces = dataset.Dense(t.Block.Values)
	}
	if faces.Rows != people*poses || faces.Cols != faceSide*faceSide {
		return nil, nil, fmt.Errorf("%s has %d images of %d pixels, but the Olivetti faces are %d of %d; get it again from %s",
			t.Origin, faces.Rows, faces.Cols, people*poses, faceSide*faceSide, olivetti.from)
	}
	train, test = patchTables(faces, trainPeople*poses)
	return train, test, nil
}

// patchTables splits the faces, whose pixels run down the columns, after the first n.
func patchTables(faces dataset.Matrix, n int) (train, test *dataset.Table) {
	patches, person := dataset.NewMatrix(faces.Rows*patchesPerFace, patchPixels), make([]float64, faces.Rows*patchesPerFace)
	kernel.Parallel(patches.Rows, patchesPerFace, func(first, end int) {
		for i := first; i < end; i++ {
			face, view := i/patchesPerFace, i%patchesPerFace
			cutPatch(patches.Row(i), faces.Row(face), float64(firstAngle+turn*(view/scales)), firstScale+zoom*float64(view%scales))
			person[i] = float64(face/poses + 1)
		}
	})
	normalise(patches, patches.Slice(0, n*patchesPerFace))
	part := func(first, end int) *dataset.Table {
		return &dataset.Table{
			Block:   &dataset.Block{Values: patches.Slice(first, end), Height: patchSide, Width: patchSide, Channels: 1},
			Columns: []dataset.Column{{Name: "person", Numbers: person[first:end]}},
		}
	}
	return part(0, n*patchesPerFace), part(n*patchesPerFace, patches.Rows)
}

// cutPatch samples a grid of points, scale pixels apart and turned about the face's
// centre, by bilinear interpolation. At the largest scale it still fits at any angle.
func cutPatch(patch, face []float32, degrees, scale float64) {
	const centre = (faceSide - 1) / 2.0
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	for k := range patch {
		u, v := scale*float64(k%patchSide-patchSide/2), scale*float64(k/patchSide-patchSide/2)
		x, y := centre+u*cos-v*sin, centre+u*sin+v*cos
		at, right, down := face[int(x)*faceSide+int(y):], float32(x-float64(int(x))), float32(y-float64(int(y)))
		patch[k] = (1-right)*((1-down)*at[0]+down*at[1]) + right*((1-down)*at[faceSide]+down*at[faceSide+1])
	}
}

// normalise shifts each pixel and scales all by one number, so that over the
// training patches each has mean 0, and the average variance is 1.
func normalise(all, training dataset.Matrix) {
	means, variance, n := make([]float64, all.Cols), 0.0, float64(training.Rows)
	for i := range training.Rows {
		for j, value := range training.Row(i) {
			means[j] += float64(value)
			variance += float64(value) * float64(value)
		}
	}
	variance /= n
	for j := range means {
		means[j] /= n
		variance -= means[j] * means[j]
	}
	factor := 1 / math.Sqrt(max(variance/float64(all.Cols), 1e-12))
	kernel.ParallelRows(all, func(i int) {
		row := all.Row(i)
		for j, mean := range means {
			row[j] = float32((float64(row[j]) - mean) * factor)
		}
	})
}
