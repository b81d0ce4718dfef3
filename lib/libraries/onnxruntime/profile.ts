// Reads a profile of onnxruntime, which has one event on each line.

/** A dispatch as the profile lists it. */
export interface ProfiledDispatch {
  /** The name of its node in the graph, or for a node without a name, its type. */
  operator: string;
  /** onnxruntime's key for the pipeline. */
  pipeline: string;
}

export interface Profile {
  /** Those of all the profiled runs, in order. */
  dispatches: ProfiledDispatch[];
  /** Whether the data decides which nodes run. */
  branches: boolean;
}

const DISPATCH = /"cat" ?: ?"Api"/;
const BRANCH =
  /"op_name" ?: ?"(If|Loop|Scan|SequenceMap|BeamSearch|WhisperBeamSearch|GreedySearch|Sampling)"/;

function readDispatch(line: string): ProfiledDispatch {
  const event = JSON.parse(line.replace(/,$/, '')) as { name?: string; args?: { cache_key?: string } };
  // The name is that of the node, its type and its shader, joined by "&". The first may hold that character too.
  const [, node, type] = /^(.*)&([^&]+)&[^&]*$/s.exec(event.name ?? '') ?? [];
  const pipeline = event.args?.cache_key;
  if (!type || !pipeline) throw new Error('its profile has another format in this version');
  return { operator: node || type, pipeline };
}

export class ProfileParser {
  readonly #profile: Profile = { dispatches: [], branches: false };
  /** Each line is read when the next has come, because the last may have been cut short. */
  #last = '';

  add(line: string): void {
    if (DISPATCH.test(this.#last)) this.#profile.dispatches.push(readDispatch(this.#last));
    else this.#profile.branches ||= BRANCH.test(this.#last);
    this.#last = line;
  }

  /** Undefined unless the last line has come. */
  get profile(): Profile | undefined {
    return this.#last === ']' ? this.#profile : undefined;
  }
}
