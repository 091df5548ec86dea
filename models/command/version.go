package command

import (
	"context"
	"flag"
	"fmt"
	"runtime"

	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/internal/version"
)

var versionCommand = subcommand{
	name: "version", summary: "Name the build and the kernel in use",
	example: "train-graph version",
	define: func(*flag.FlagSet) action {
		return func(_ context.Context, c *console, _ []string) error {
			threads := "1 thread"
			if n := runtime.GOMAXPROCS(0); n > 1 {
				threads = fmt.Sprint(n, " threads")
			}
			return c.printf("train-graph %s, %s, %s/%s, kernel %s, %s\n",
				version.Current(), runtime.Version(), runtime.GOOS, runtime.GOARCH, kernel.Path(), threads)
		}
	},
}
