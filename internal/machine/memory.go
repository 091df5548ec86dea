// Package machine tells what the computer has to offer.
package machine

import (
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/pbnjay/memory"
)

// Memory returns the bytes that the machine has, or less where a container or ulimit says so.
func Memory() int64 {
	limit := AddressSpace()
	if total := memory.TotalMemory(); total > 0 {
		limit = int64(min(total, uint64(limit)))
	}
	groups, _ := os.ReadFile("/proc/self/cgroup")
	for _, file := range limitFiles(string(groups)) {
		text, _ := os.ReadFile(file)
		if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && bytes > 0 {
			limit = min(limit, bytes)
		}
	}
	return limit
}

// limitFiles lists the memory limits of the process's control groups and their parents.
func limitFiles(groups string) []string {
	var files []string
	for line := range strings.Lines(groups) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) != 3 || parts[1] != "" && parts[1] != "memory" {
			continue
		}
		name := "memory.max"
		if parts[1] == "memory" {
			name = "memory.limit_in_bytes"
		}
		for group := path.Clean("/" + parts[2]); ; group = path.Dir(group) {
			files = append(files, path.Join("/sys/fs/cgroup", parts[1], group, name))
			if group == "/" {
				break
			}
		}
	}
	return files
}
