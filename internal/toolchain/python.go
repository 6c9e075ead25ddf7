package toolchain

var python language
