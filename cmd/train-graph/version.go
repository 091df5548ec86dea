package main

import (
	"context"
	"flag"
	"runtime"
	"runtime/debug"

	"github.com/strata/strata/internal/kernel"
)

var versionCommand = command{
	name: "version", summary: "Name the build and the kernel in use",
	example: "train-graph version",
	define: func(*flag.FlagSet) action {
		return func(_ context.Context, c *console, _ []string) error {
			version := "(unknown)"
			if info, ok := debug.ReadBuildInfo(); ok {
				version = info.Main.Version
			}
			return c.printf("train-graph %s, %s, %s/%s, kernel %s, %d threads\n",
				version, runtime.Version(), runtime.GOOS, runtime.GOARCH, kernel.Path(), runtime.GOMAXPROCS(0))
		}
	},
}
