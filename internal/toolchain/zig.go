package toolchain

var zig language
