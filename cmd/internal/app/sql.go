package app

import (
	"fmt"

	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/stage"
)

func sqlCommand() *command {
	var table string
	var options filter.SelectOptions
	c := &command{
		About: stage.About{
			Name:    "sql",
			Summary: "print a saved model as one SELECT",
			Details: "The statement returns the table's columns, cluster, and segment if the clusters have names. It needs no extension " +
				"and no user function, and has no semicolon, so that it can be a view or a dbt model. It reads no rows, and buffers none.",
			Example: "elmpipe sql segments.json --table customers | duckdb warehouse.db",
		},
		operand: "MODEL",
	}
	c.ownFlags = func(flags *flagSet) {
		flags.add(groupOwn, "table", "label the table or view of this `NAME`, which may be SCHEMA.NAME (required)", setText(&table))
		flags.addParam(groupOwn, stage.Param{Name: "dialect", Value: &options.Dialect, Choices: []string{"duckdb", "postgres"},
			Help: "write for this `DATABASE`"})
		flags.add(groupOwn, "as-of", "count ages back from this `DATE`: YYYY-MM-DD or today (default: the database's date, whenever the statement runs)",
			setText(&options.AsOf))
		flags.add(groupOwn, "prefix", "put `TEXT` before the names of the appended columns", setParsed(&options.Prefix, verbatim, "any text"))
	}
	c.act = func(j *job, operands []string) error {
		if len(operands) != 1 || table == "" {
			return stage.Usagef("name one model and its --table, as in: %s", c.Example)
		}
		model, err := j.loadModel(operands[0])
		if err != nil {
			return err
		}
		statement, err := model.Select(table, options)
		if err != nil {
			return err
		}
		_, err = fmt.Println(statement)
		if isClosedPipe(err) {
			return nil
		}
		return err
	}
	return c
}
