"""The files of trees and rule lists."""
