//go:build purego || !amd64

package kernel

func availablePaths() []path { return []path{pathGo} }
