"""`cdist` and `pdist`, k-d trees and density estimates."""
