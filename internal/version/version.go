// Package version names this release of mrhost.
package version

// Number is the release's version.
const Number = "0.1.0"
