// Loaded before pi, so that its real TUI runs over pipes.
const columns = Number(process.env.COLUMNS);
// The programs that an extension starts have no terminal.
delete process.env.NODE_OPTIONS;
Object.assign(process.stdin, { isTTY: true, setRawMode: () => process.stdin });
Object.assign(process.stdout, { isTTY: true, columns, rows: 40 });
