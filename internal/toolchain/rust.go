package toolchain

var rust language
