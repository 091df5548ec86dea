// Package npy reads NumPy's npy and npz files, and writes npy.
package npy

const magic = "\x93NUMPY"
