package nxapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// maxTableDepth is twice what any command nests.
const maxTableDepth = 8

// row is one entry of a table in a command's output.
type row struct {
	table  string
	fields map[string]string
	parent *row
}

// lookup finds a field in the row or in the nearest row around it.
func (r *row) lookup(field string) string {
	for ; r != nil; r = r.parent {
		if value, ok := r.fields[field]; ok {
			return value
		}
	}
	return ""
}

// walkRow visits an object, then the rows of each TABLE_x.ROW_x in it. Following whatever tables
// there are copes with the module table, which only some switches wrap around their output.
func walkRow(object json.RawMessage, current *row, depth int, visit func(*row) error) error {
	if depth > maxTableDepth {
		return fmt.Errorf("tables are nested more than %d deep", maxTableDepth)
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return errors.New("a row is not a JSON object")
	}
	current.fields = map[string]string{}
	var tables []string
	for name, value := range members {
		if table, ok := strings.CutPrefix(name, "TABLE_"); ok {
			tables = append(tables, table)
		} else {
			current.fields[name] = scalar(value)
		}
	}
	if err := visit(current); err != nil {
		return err
	}
	for _, table := range tables {
		err := eachRow(members["TABLE_"+table], table, func(object json.RawMessage) error {
			return walkRow(object, &row{table: table, parent: current}, depth+1, visit)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func eachRow(table json.RawMessage, name string, visit func(json.RawMessage) error) error {
	return oneOrMany(table, func(object json.RawMessage) error {
		var members map[string]json.RawMessage
		if err := json.Unmarshal(object, &members); err != nil {
			return errors.New("a table is not a JSON object")
		}
		return oneOrMany(members["ROW_"+name], visit)
	})
}

// oneOrMany visits a value, or each element if it is an array: NX-API sends no array for one row.
func oneOrMany(value json.RawMessage, visit func(json.RawMessage) error) error {
	value = bytes.TrimSpace(value)
	if len(value) == 0 {
		return nil
	}
	if value[0] != '[' {
		return visit(value)
	}
	elements := json.NewDecoder(bytes.NewReader(value))
	if _, err := elements.Token(); err != nil {
		return err
	}
	for elements.More() {
		var element json.RawMessage
		if err := elements.Decode(&element); err != nil {
			return err
		}
		if err := visit(element); err != nil {
			return err
		}
	}
	return nil
}

// scalar gives a number or a string as text, since one row mixes the two.
func scalar(value json.RawMessage) string {
	var quoted string
	if json.Unmarshal(value, &quoted) == nil {
		return strings.TrimSpace(quoted)
	}
	return string(value)
}

// walkLines visits the rows of plain-text output. A line that cannot be read gives a row whose
// fields are all unreadable.
func (c Command) walkLines(output string, visit func(*row) error) error {
	if strings.TrimSpace(output) != "" && (c.line == nil || !c.heading.MatchString(output)) {
		return fmt.Errorf("unexpected text: %s", output)
	}
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if line == "" || !c.row.MatchString(line) {
			continue
		}
		match := c.line.FindStringSubmatch(line)
		fields := map[string]string{}
		for i, name := range c.line.SubexpNames() {
			fields[name] = line
			if match != nil {
				fields[name] = match[i]
			}
		}
		if err := visit(&row{table: c.table, fields: fields}); err != nil {
			return err
		}
	}
	return nil
}
