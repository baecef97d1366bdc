// The types that the viewer's modules share. They are apart, since each page carries all of viewer/.

/**
 * @typedef {object} Process
 * @property {number} pid
 * @property {string} runtime
 * @property {string} program
 * @property {string} title
 * @property {number} interval
 * @property {number} offset_ns From the start of its run.
 * @property {number} start_unix_ns
 * @property {number} duration_ns
 * @property {number} longest_spread_ns The longest time over which some of its objects are spread evenly.
 * @property {number} requests With those that have no span.
 * @property {boolean} complete
 * @property {boolean} running
 * @property {boolean} replaced By exec.
 * @property {Record<string, number>[]} cycles These three are an `sl_cycle_model`.
 * @property {number} cycle_count
 * @property {number} unseen
 * @property {Record<string, number[]>} history `time_ns`, and each memory part's bytes.
 *
 * @typedef {object} PageFacts
 * @property {string[]} warnings
 * @property {string} filter What the command's filters kept, or "" for all.
 * @property {boolean} has_class_filter
 * @property {string} time_mode
 * @property {number} period_ns
 * @property {number} level_ns When levels are taken, if the command had a range.
 * @property {Record<string, string>[]} memory_parts
 * @property {Partial<Process>[]} processes
 * @property {MeasureFacts[]} measures
 *
 * @typedef {object} Facts
 * @property {Process[]} processes
 * @property {{lines: string[]}} symptom
 * @property {string} [verdict]
 * @property {Finding[]} findings
 * @property {string[]} warnings
 * @property {{from_ns: number, to_ns?: number}} [range]
 * @property {Record<"count" | "total_ns" | "own_ns" | "p50_ns" | "p99_ns" | "max_ns" | "share_of_run", number>} pauses
 * @property {PageFacts} page
 * @property {string[]} texts
 */

/**
 * @typedef {object} MeasureFacts
 * @property {string} id
 * @property {string} title
 * @property {string} meaning
 * @property {string} meaning_in_range
 * @property {"whole run" | "flow" | "level" | "change"} timing
 * @property {string} [level] The measure that it is the change of, in a range.
 * @property {boolean} is_usual It is offered even if it has no data.
 * @property {boolean} has_errors
 * @property {boolean} has_totals Built-in methods are charged themselves.
 * @property {string} flag What records it, if this recording has not.
 * @property {string} noun
 * @property {string[]} keys
 * @property {string} default_key
 * @property {string} path_title
 * @property {import("viewer/units.js").Quantity[]} quantities
 *
 * @typedef {MeasureFacts & {units: import("viewer/units.js").Unit[]}} Measure
 */

/**
 * @typedef {{from: number, to: number}} Range
 *
 * @typedef {object} Selection
 * @property {Measure} measure
 * @property {Float64Array} size Bytes or nanoseconds, by cell.
 * @property {Float64Array} count
 * @property {number[]} cells Those that have a figure.
 * @property {import("viewer/packing.js").Grid} rows
 * @property {Int32Array} firstRows By cell.
 * @property {number[]} periods The first and the last that count.
 * @property {{size: number, count: number}} total
 * @property {boolean} isEstimate
 * @property {Range | null} range The chosen one, in whole periods.
 * @property {boolean} [isOfBuiltin] It is narrowed to a built-in method, whose time goes to the lines that call it.
 */

/**
 * @typedef {object} Row
 * @property {number} id Of its name's text.
 * @property {string} name
 * @property {string} shortName
 * @property {number} frame That of its biggest cell, if the key is code, or else 0.
 * @property {number} cell Its biggest.
 * @property {number} size
 * @property {number} count
 * @property {number[]} cells
 * @property {number} inclusive Its size with that of what it called.
 */

/**
 * @typedef {{time: number, value: number}} Point
 *
 * @typedef {object} Lane
 * @property {string} title
 * @property {string} [thread] Its name, which others may share.
 * @property {string} scale What its top stands for.
 * @property {Element[]} shapes
 * @property {(time: number) => string[]} describe
 */

/**
 * @typedef {object} Methods Stacks of methods. Entry 0 is the root.
 * @property {number} count
 * @property {ArrayLike<number>} caller Always a lower entry.
 * @property {ArrayLike<number>} name
 * @property {ArrayLike<number>} frame
 *
 * @typedef {Methods & {ofStack: Int32Array}} StackMethods
 *
 * @typedef {object} Box
 * @property {number} name The id of its text, or 0 for the root.
 * @property {number} frame
 * @property {number} value
 * @property {number} depth
 * @property {Box | null} parent
 * @property {() => Box[]} children The biggest first.
 */

/**
 * @typedef {import("viewer/dom.js").Child} Child
 * @typedef {{box: Box, left: number, width: number}} Placed
 *
 * @typedef {object} Listener
 * @property {(box: Box) => string} nameOf
 * @property {(box: Box) => string} colorOf Black text must be readable on it.
 * @property {(box: Box) => Child[]} status What follows the name of the box that has the focus.
 * @property {(box: Box) => [string, ...string[]]} describe
 */

/**
 * @typedef {{title: string, unit: string, style: string, points: number[][]}} Chart
 * @typedef {Record<string, string> & Record<"pid" | "processes" | "from_ns" | "to_ns", number> & {chart?: Chart, advice?: Record<string, string>}} Finding
 * As in the JSON.
 */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string} value What it sorts by. Numbers sort from the biggest.
 * @property {(row: Row) => Child[]} show
 * @property {string} [style] Its cells' class.
 */

export {};
