// Runs one named check against the project in the current folder.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

export const load = (path) => import(pathToFileURL(resolve(path)).href);

export async function runNamed(checks) {
  try {
    await checks[process.argv[2]]();
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
