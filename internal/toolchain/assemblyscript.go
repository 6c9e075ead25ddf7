package toolchain

var assemblyScript language
