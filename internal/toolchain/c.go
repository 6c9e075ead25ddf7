package toolchain

var c language
