// Works out what a panel shows. @grafana/data does the transformations, overrides, units and links.
const grafana = require('@grafana/data');
const { lastValueFrom } = require('rxjs');

const theme = grafana.createTheme();

// The server registers these. The library drops an option that it was not told of.
const OPTIONS = [
  'color', 'decimals', 'displayName', 'links', 'mappings', 'max', 'min', 'noValue', 'thresholds', 'unit',
  'custom.align', 'custom.cellOptions', 'custom.filterable', 'custom.hidden', 'custom.inspect',
  'custom.minWidth', 'custom.transform', 'custom.width',
];
grafana.standardFieldConfigEditorRegistry.setInit(() =>
  OPTIONS.map((id) => ({
    id,
    name: id,
    path: id.replace('custom.', ''),
    isCustom: id.startsWith('custom.'),
    process: grafana.identityOverrideProcessor,
    shouldApply: () => true,
  })),
);
grafana.standardTransformersRegistry.setInit(() =>
  [grafana.standardTransformers.mergeTransformer, grafana.standardTransformers.organizeFieldsTransformer].map(
    (transformation) => ({ id: transformation.id, name: transformation.name, transformation }),
  ),
);

// What Grafana gives a column that asks for no width.
const DEFAULT_COLUMN_WIDTH = 150;

/** Fills in a link: cells of the row, or else the `macros` of the page. */
function linkFiller(macros) {
  return (text, scoped) =>
    text.replace(/\$\{([^}]+)\}/g, (whole, name) => {
      if (name.startsWith('__data.fields.')) {
        const row = grafana.getFieldDisplayValuesProxy(scoped.__dataContext.value);
        return encodeURIComponent(row[name.replace('__data.fields.', '')] ?? '');
      }
      if (!(name in macros)) {
        throw new Error(`there is no variable ${whole}`);
      }
      return macros[name];
    });
}

function cell(field, row) {
  const display = field.display(field.values[row]);
  return {
    text: grafana.formattedValueToString(display),
    colour: display.color,
    link: field.getLinks({ valueRowIndex: row })[0]?.href,
  };
}

function tile(panel, frames, replaceVariables) {
  const { fieldConfig, options } = panel;
  const [value] = grafana.getFieldDisplayValues({
    data: frames, fieldConfig, reduceOptions: options.reduceOptions, replaceVariables, theme,
  });
  return {
    text: grafana.formattedValueToString(value.display),
    colour: options.colorMode === 'none' ? undefined : value.display.color,
    link: value.getLinks?.()[0]?.href,
  };
}

function table(panel, frames) {
  if (frames.length > 1) {
    throw new Error('its queries do not merge into one table');
  }
  const [frame] = frames;
  const title = (field) => grafana.getFieldDisplayName(field, frame);
  const byOrder = (first, second) => {
    for (const { displayName, desc } of panel.options.sortBy) {
      const { values } = frame.fields.find((field) => title(field) === displayName);
      if (values[first] !== values[second]) {
        return desc ? values[second] - values[first] : values[first] - values[second];
      }
    }
    return 0;
  };
  const visible = frame.fields.filter((field) => !field.config.custom.hidden);
  const rows = Array.from({ length: frame.length }, (_, row) => row).sort(byOrder);
  return {
    columns: visible.map((field) => ({
      title: title(field),
      width: field.config.custom.width ?? field.config.custom.minWidth ?? DEFAULT_COLUMN_WIDTH,
      is_number: field.type === grafana.FieldType.number,
    })),
    rows: rows.map((row) => Object.fromEntries(visible.map((field) => [title(field), cell(field, row)]))),
  };
}

function graph(frames) {
  const line = (frame) => {
    const field = frame.fields[1];
    return {
      name: grafana.getFieldDisplayName(field, frame, frames).trim(),
      fixed_colour: field.config.color?.fixedColor,
      points: field.values.map((_, row) => cell(field, row).text),
    };
  };
  return { series: frames.map(line) };
}

async function show(panel, queried, macros) {
  const { fieldConfig } = panel;
  for (const { id } of fieldConfig.overrides.flatMap((override) => override.properties)) {
    if (!OPTIONS.includes(id)) {
      throw new Error(`the option ${id} is not known`);
    }
  }
  const replaceVariables = linkFiller(macros);
  const data = await lastValueFrom(grafana.transformDataFrame(panel.transformations ?? [], queried));
  const frames = grafana.applyFieldOverrides({ data, fieldConfig, replaceVariables, theme });
  if (panel.type === 'stat') {
    return { tile: tile(panel, frames, replaceVariables) };
  }
  if (queried.length === 0) {
    return { message: fieldConfig.defaults.noValue ?? 'No data' };
  }
  return panel.type === 'table' ? table(panel, frames) : graph(frames);
}

module.exports = { show };
