package check

import (
	"fmt"
	"hash/crc32"
	"strings"
)

const sealStart = "\n# check --save replaces this file only while it matches this sum: "

// Seal ends a spec with its checksum, so that a later save cannot lose edits.
func Seal(text string) string {
	return fmt.Sprintf("%s%s%08x\n", text, sealStart, crc32.ChecksumIEEE([]byte(text)))
}

// Untouched reports whether a file is a spec as Seal left it.
func Untouched(file string) bool {
	file = strings.ReplaceAll(file, "\r\n", "\n")
	text, _, _ := strings.Cut(file, sealStart)
	return Seal(text) == file
}
