package toolchain

var javaScript language
