package input

import (
	"io/fs"
	"strconv"
)

// Stamp returns a text that changes whenever a file's content does. The change
// time is part of it because a copy or an unpacked archive can set the other back.
func Stamp(info fs.FileInfo) string {
	return strconv.FormatInt(info.ModTime().UnixNano(), 36) + "." + strconv.FormatInt(changeTime(info), 36)
}
