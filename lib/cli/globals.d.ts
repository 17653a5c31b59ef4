/** Put in by the build, from package.json. */
declare const PACKAGE_VERSION: string;
declare const NODE_VERSIONS: string;
/** Given to a bundle by launch.ts. To be called when a turn has ended, since the usual code has run by then. */
declare const KEEP_COMPILED_CODE: () => void;
