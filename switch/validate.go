package switches

// Validate returns the reason for which Fleet.Apply would refuse the target. It dials nothing.
func (t Target) Validate(tables *Tables) error {
	return (&plan{target: t}).fill(tables.orBuiltin())
}
