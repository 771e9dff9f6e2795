import type { Repository } from "../repository";
import { readLayers } from "./layers";

/** A repository's file can turn it off, but cannot turn on what the user has turned off. */
export function isForgeOn(repo: Repository): boolean {
  const layers = readLayers(repo).filter(
    ({ settings, fromRepository }) =>
      settings.forge !== undefined && !(fromRepository && settings.forge),
  );
  return layers.at(-1)?.settings.forge ?? true;
}
