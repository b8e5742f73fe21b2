/** The pipeline file: its keys, and reading it with every mistake named. */
@NullMarked
package dev.starfeed.loader.config;

import org.jspecify.annotations.NullMarked;
