package kernel

// Path names the set of kernels in use.
func Path() string { return "go" }

// Err reports a STRATA_KERNEL that could not be honoured.
func Err() error { return nil }
