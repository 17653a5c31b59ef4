// tap adds its loader to the environment of every child process, even a cleared one. The program must run as it
// does for a user, so .taprc loads this before each test file.
import processOnSpawn from 'process-on-spawn';

processOnSpawn.removeAllListeners();
delete process.env.NODE_OPTIONS;
