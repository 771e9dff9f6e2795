import type { Repository } from "../repository";
import type { Controls } from "../shared";
import { Connection } from "./connection";
import { gitHub } from "./github";
import { gitLab } from "./gitlab";
import type { HostApi } from "./host-api";
import type { HostProject } from "./project";

export function connect(repo: Repository, place: HostProject, controls?: Controls): HostApi {
  const connection = new Connection(repo, place, controls);
  return place.kind === "github" ? gitHub(connection) : gitLab(connection);
}
