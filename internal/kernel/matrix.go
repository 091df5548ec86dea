package kernel

// Matrix is a dense matrix whose rows follow each other in Data.
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: make([]float32, rows*cols)}
}

// Row returns row i, sharing its storage.
func (m Matrix) Row(i int) []float32 {
	return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols]
}

// Slice returns the rows from first up to end, sharing their storage.
func (m Matrix) Slice(first, end int) Matrix {
	return Matrix{Rows: end - first, Cols: m.Cols, Data: m.Data[first*m.Cols : end*m.Cols]}
}

// Dims returns the numbers of rows and columns.
func (m Matrix) Dims() (rows, cols int) { return m.Rows, m.Cols }

// ReadRow copies row i into dst.
func (m Matrix) ReadRow(i int, dst []float32) { copy(dst, m.Row(i)) }
