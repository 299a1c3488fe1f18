package app

import (
	"os"
	"strconv"
	"strings"

	"github.com/elmpipe/elmpipe/cmd/internal/console"
	"github.com/elmpipe/elmpipe/filter"
	"github.com/elmpipe/elmpipe/stages/stage"
)

func nameCommand() *command {
	c := &command{
		About: stage.About{
			Name:    "name",
			Summary: "name the clusters of a saved model",
			Details: "Stores the names in MODEL, which it replaces atomically. apply then appends them as segment, describe and report show them, " +
				"and --like carries them to a refit. NUMBER= alone removes a name. With no names, it lists the clusters. " +
				"It reads no rows, and buffers none.",
			Example: "elmpipe name segments.json 0=loyal 1=lapsed '2=new and small'",
		},
		operand:  "MODEL [NUMBER=NAME ...]",
		ownFlags: func(*flagSet) {},
	}
	c.act = func(j *job, operands []string) error {
		if len(operands) == 0 {
			return stage.Usagef("name the model, as in: %s", c.Example)
		}
		names, err := parseNames(operands[1:])
		if err != nil {
			return err
		}
		model, err := j.loadModel(operands[0])
		if err != nil {
			return err
		}
		if len(names) == 0 {
			return j.listClusters(model)
		}
		model, err = model.Named(names)
		if err != nil {
			return err
		}
		return j.replaceModel(operands[0], model)
	}
	return c
}

func parseNames(pairs []string) (map[int]string, error) {
	names := map[int]string{}
	for _, pair := range pairs {
		number, name, hasName := strings.Cut(pair, "=")
		cluster, err := strconv.Atoi(number)
		if !hasName || err != nil {
			return nil, stage.Usagef("%q is not NUMBER=NAME; put a name that has spaces in quotes, as in '2=new and small'", pair)
		}
		if earlier, repeated := names[cluster]; repeated && earlier != name {
			return nil, stage.Usagef("cluster %d would be both %q and %q; name it once", cluster, earlier, name)
		}
		names[cluster] = name
	}
	return names, nil
}

func (j *job) replaceModel(path string, model *filter.Model) error {
	file, err := j.files.Create(path)
	if err != nil {
		return err
	}
	if file.Direct() != nil {
		return stage.Usagef("%q is a pipe or a device, in which names cannot be stored; name the model's file", path)
	}
	if err := model.Save(file); err != nil {
		return err
	}
	return j.files.Commit()
}

// listClusters prints the number and the name of each cluster of the last clustering stage.
func (j *job) listClusters(model *filter.Model) error {
	list := &stage.Table{Fields: []stage.Field{{Name: "cluster", Kind: stage.Integer}, {Name: "segment", Kind: stage.Text}}}
	if all := model.Segments(); len(all) > 0 {
		last := all[len(all)-1]
		for _, cluster := range last.Clusters {
			row := []any{int64(cluster), nil}
			if name, named := last.Names[cluster]; named {
				row[1] = name
			}
			list.Rows = append(list.Rows, row)
		}
	}
	format := sideFileFormat
	const previewRows = 20 // the terminal's format shows no more
	if console.IsTerminal(os.Stdout) && len(list.Rows) <= previewRows {
		format = terminalFormat
	}
	err := j.writeTable(os.Stdout, list, format, console.Width(os.Stdout))
	if isClosedPipe(err) {
		return nil
	}
	return err
}
