import type { Command, Option } from "commander";

export interface Call {
  command: Command;
  operands: string[];
  /** The last word is this option, whose value is still to come. */
  openOption: Option | undefined;
}

/** Reads a call that may be wrong or unfinished, which commander would only refuse. */
export function readCall(program: Command, words: readonly string[]): Call {
  const call: Call = { command: program, operands: [], openOption: undefined };
  for (const [index, word] of words.entries()) {
    const { command, operands, openOption } = call;
    if (openOption) call.openOption = undefined;
    else if (word === "--") return { ...call, operands: [...operands, ...words.slice(index + 1)] };
    else if (word.startsWith("-")) {
      call.openOption = command.options.find(
        ({ long, short, required }) => required && (word === long || word === short),
      );
    } else {
      const named = command.commands.find((it) => [it.name(), ...it.aliases()].includes(word));
      if (named && operands.length === 0) call.command = named;
      else operands.push(word);
    }
  }
  return call;
}
