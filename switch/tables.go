package switches

import "roce_exporter/switch/internal/table"

// Tables says, for each switch OS, what to ask for and what the replies mean.
// A nil *Tables stands for the built-in ones.
type Tables struct{ set *table.Set }

// LoadTables returns the built-in tables, with those in files added to them or replacing them.
func LoadTables(files ...string) (*Tables, error) {
	set, err := table.Load(files...)
	if err != nil {
		return nil, err
	}
	return &Tables{set}, nil
}

// Names returns the values that a target's OS may have, sorted.
func (t *Tables) Names() []string { return t.orBuiltin().Names() }

func (t *Tables) orBuiltin() *table.Set {
	if t == nil || t.set == nil {
		return table.Builtin()
	}
	return t.set
}
