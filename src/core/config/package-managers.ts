export interface PackageManager {
  /** Of those for one language, only the first that is found is used. */
  language: string;
  /** Any one of them at the top of the main checkout shows that it is in use. */
  files: string[];
  install: string;
}

export const PACKAGE_MANAGERS: readonly PackageManager[] = [
  { language: "js", files: ["pnpm-lock.yaml"], install: "pnpm install --frozen-lockfile" },
  { language: "js", files: ["bun.lock", "bun.lockb"], install: "bun install --frozen-lockfile" },
  { language: "js", files: [".yarnrc.yml"], install: "yarn install --immutable" },
  { language: "js", files: ["yarn.lock"], install: "yarn install --frozen-lockfile" },
  { language: "js", files: ["package-lock.json", "npm-shrinkwrap.json"], install: "npm ci" },
  { language: "python", files: ["uv.lock"], install: "uv sync --frozen" },
  { language: "python", files: ["poetry.lock"], install: "poetry install" },
  { language: "rust", files: ["Cargo.lock"], install: "cargo fetch --locked" },
  { language: "go", files: ["go.sum"], install: "go mod download" },
  { language: "ruby", files: ["Gemfile.lock"], install: "bundle install" },
  { language: "php", files: ["composer.lock"], install: "composer install" },
];
