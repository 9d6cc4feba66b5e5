package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// sizeRuntime keeps an exporter that only reads its own host to one core and a tight heap: the other
// cores are the job's, and each that Go may use costs memory and wake-ups. The environment has the last word.
func sizeRuntime(central bool) {
	gcPercent, setCores := 50, func() { runtime.GOMAXPROCS(1) }
	if central {
		gcPercent, setCores = 100, runtime.SetDefaultGOMAXPROCS
	}
	if os.Getenv("GOMAXPROCS") == "" {
		setCores()
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}
